// Plain form controls, so that keyboards, touch and screen readers all work. Each goes into the page's #controls.
import { element } from './page.js';

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Calls `change` at once, and whenever the slider moves. */
export function slider(
  label: string,
  min: number,
  max: number,
  first: number,
  change: (value: number) => void,
): void {
  const input = make('input', {
    type: 'range',
    min: `${min}`,
    max: `${max}`,
    step: '0.01',
  });
  const shown = make('span');
  input.valueAsNumber = first;
  const apply = (): void => {
    shown.textContent = input.valueAsNumber.toFixed(2);
    change(input.valueAsNumber);
  };
  input.addEventListener('input', apply);
  element('#controls').append(make('label', { className: 'slider' }, label, input, shown));
  apply();
}

/** A checkbox that starts checked. */
export function toggle(label: string, change?: (isOn: boolean) => void): HTMLInputElement {
  const input = make('input', { type: 'checkbox', checked: true, onchange: () => change?.(input.checked) });
  element('#controls').append(make('label', { className: 'toggle' }, input, label));
  return input;
}

export function button(label: string, press: () => void): void {
  element('#controls').append(make('button', { onclick: press }, label));
}

/** Returns a function that shows some lines of text. */
export function readout(): (text: string) => void {
  const shown = make('p', { className: 'readout' });
  element('#controls').append(shown);
  return (text) => void (shown.textContent = text);
}
