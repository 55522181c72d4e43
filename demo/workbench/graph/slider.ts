import { html } from '../dom.js';

/** The largest value that is taken from the number field. */
const LARGEST = 1e6;

/** A range and a number field, which also takes values beyond the range. */
export interface Slider {
  readonly control: HTMLElement;
  show(value: number): void;
}

export function createSlider(
  name: string,
  { min, max, value }: { min: number; max: number; value: number },
  onInput: (value: number) => void,
): Slider {
  const step = 10 ** Math.floor(Math.log10((max - min) / 40));
  const fields = [
    html('input', { type: 'number', step: 'any', value, 'aria-label': `${name}, as a number` }),
    html('input', { type: 'range', min, max, step, value, 'aria-label': name, 'data-key': `set ${name}` }),
  ];
  const show = (shown: number): void => {
    for (const field of fields) if (field.valueAsNumber !== shown) field.value = String(shown);
  };
  for (const field of fields) {
    field.addEventListener('input', () => {
      const chosen = field.valueAsNumber;
      if (!(Math.abs(chosen) <= LARGEST)) return;
      show(chosen);
      onInput(chosen);
    });
  }
  return {
    control: html('div', { class: 'parameter' }, html('span', { title: name }, name), ...fields),
    show,
  };
}
