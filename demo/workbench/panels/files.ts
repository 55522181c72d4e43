// The open files, and what went wrong with them.
import { element } from '../../shared/page.js';
import { html, redraw, reveal } from '../dom.js';
import { isSample, type Asset } from '../project/asset.js';
import type { Note } from '../project/cast.js';
import type { Project } from '../project/project.js';
import { counted } from '../words.js';

function describe({ character: { skeleton, meshes, clips, vrm } }: Asset): string {
  const triangles = meshes.reduce((sum, { indices }) => sum + indices.length / 3, 0);
  const counts = {
    joint: skeleton.jointCount,
    triangle: triangles,
    clip: clips.size,
    morph: skeleton.morphs.length,
    spring: vrm?.springs.length ?? 0,
  };
  return Object.entries(counts)
    .flatMap(([noun, count]) => (count > 0 ? counted(count, noun).replace(' ', '\u00a0') : []))
    .join(', ');
}

/** @param onChange Called after the user has changed the project. */
export function drawFiles(project: Project, onChange: () => void): void {
  const change = (edit: () => unknown) => (): void => {
    edit();
    onChange();
  };
  const { assets, subject, lenders } = project;
  const rows = assets.map((asset, index) => {
    const { name, character } = asset;
    const isShown = asset === subject;
    const lends = lenders.has(asset);
    const lend = html('input', {
      type: 'checkbox',
      checked: lends,
      'data-key': `lend ${index}`,
      onchange: change(() => (lends ? lenders.delete(asset) : lenders.add(asset))),
    });
    return html(
      'li',
      { 'aria-current': isShown && 'true' },
      html(
        'button',
        {
          class: 'name',
          title: `Show ${name}`,
          'data-key': `show ${index}`,
          onclick: change(() => project.show(asset)),
        },
        name,
      ),
      isSample(asset)
        ? html('span', { class: 'quiet' }, 'by Quaternius')
        : html(
            'button',
            { class: 'close', 'aria-label': `Close ${name}`, onclick: change(() => project.remove(asset)) },
            '×',
          ),
      html('small', { class: 'quiet' }, describe(asset)),
      !isShown &&
        character.clips.size > 0 &&
        html('label', {}, lend, html('span', {}, `Play on ${subject?.name}`)),
    );
  });
  const list = element('#files');
  redraw(list, rows);
  reveal(list, list.matches(':focus-within') ? 'li:focus-within' : '[aria-current]');
}

export function drawNotes(notes: readonly Note[]): void {
  const list = element('#messages');
  list.hidden = notes.length === 0;
  redraw(
    list,
    notes.map(({ level, about, text }) =>
      html(
        'li',
        { class: level },
        html('strong', {}, `${level === 'error' ? 'Error' : 'Warning'}: ${about}`),
        text,
      ),
    ),
  );
}
