// A character's meshes to hide, and its expressions and morphs to try.
import { element } from '../../shared/page.js';
import { html, redraw } from '../dom.js';
import type { Asset } from '../project/asset.js';

const MAX_ROWS = 300;

/** @param onChange Called after the user has changed the asset's `hiddenParts` or `morphs`. */
export function drawParts(
  { character: { meshes, skeleton }, hiddenParts, morphs }: Asset,
  onChange: () => void,
): void {
  const partRow = (name: string): HTMLElement => {
    const toggle = (): void => {
      if (!hiddenParts.delete(name)) hiddenParts.add(name);
      onChange();
    };
    return html(
      'label',
      { title: name },
      html('input', { type: 'checkbox', checked: !hiddenParts.has(name), onchange: toggle }),
      html('span', {}, name),
    );
  };
  const morphRow = (name: string): HTMLElement => {
    const slider = html('input', { type: 'range', min: 0, max: 1, step: 0.02, value: morphs.get(name) ?? 0 });
    slider.addEventListener('input', () => {
      morphs.set(name, slider.valueAsNumber);
      onChange();
    });
    return html('label', { title: name }, html('span', {}, name), slider);
  };
  const section = (title: string, names: string[], row: (name: string) => HTMLElement): HTMLElement[] => {
    const distinct = [...new Set(names)];
    const hint =
      distinct.length === 0
        ? 'None.'
        : distinct.length > MAX_ROWS && `The first ${MAX_ROWS} of ${distinct.length}.`;
    return [
      html('h2', {}, title),
      ...(hint ? [html('p', { class: 'quiet' }, hint)] : []),
      ...distinct.slice(0, MAX_ROWS).map(row),
    ];
  };
  redraw(element('#parts-panel'), [
    ...section(
      'Meshes',
      meshes.map(({ name }) => name),
      partRow,
    ),
    ...section(
      'Expressions and morphs',
      [...skeleton.expressions.keys(), ...skeleton.morphs.map(({ name }) => name)],
      morphRow,
    ),
  ]);
}
