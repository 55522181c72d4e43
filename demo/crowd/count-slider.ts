import { element } from '../shared/page.js';
import { MAX_COUNT } from '../shared/quality.js';
import type { Ranks } from './ranks.js';

const COUNTS = [
  10,
  30,
  100,
  200,
  500,
  1000,
  2000,
  5000,
  10_000,
  20_000,
  50_000,
  100_000,
  200_000,
  500_000,
  MAX_COUNT,
];
/** The largest count that the page chooses by itself. */
const MAX_UNASKED = 100_000;
/** Frames a second: above the first the army grows, and below the second it shrinks. */
const FRAME_RATE = { ample: 55, poor: 28 };
/** The page stops choosing after this many seconds. */
const TRIALS = 12;

/**
 * Ties the slider to the army's size. If it `adapts`, the count follows the frame rate for the first seconds, or until the
 * visitor moves the slider.
 *
 * @returns A function to call about once a second, with the frame rate.
 */
export function addCountSlider(
  ranks: Ranks,
  count: number,
  adapts: boolean,
): (framesPerSecond: number) => void {
  const slider = element<HTMLInputElement>('#size');
  const choose = (wanted: number): void => {
    ranks.wanted = wanted;
    slider.valueAsNumber = COUNTS.findIndex((step) => step >= wanted);
    slider.ariaValueText = `${wanted} characters`;
  };
  let trials = adapts ? TRIALS : 0;
  let maxCount = MAX_UNASKED;
  let isSettled = false;
  Object.assign(slider, { max: COUNTS.length - 1, disabled: false });
  slider.addEventListener('input', () => {
    trials = 0;
    choose(COUNTS[slider.valueAsNumber]);
  });
  choose(count);

  return (framesPerSecond) => {
    // A second that paid for spawning, or was spent in a hidden tab, says nothing about the next.
    const isFair = isSettled && !document.hidden;
    isSettled = ranks.ids.length === ranks.wanted;
    if (!isFair || trials-- <= 0) return;
    const step = slider.valueAsNumber;
    if (framesPerSecond < FRAME_RATE.poor) choose((maxCount = COUNTS[Math.max(step - 1, 2)]));
    else if (framesPerSecond > FRAME_RATE.ample && ranks.wanted < maxCount) choose(COUNTS[step + 1]);
    isSettled = ranks.ids.length === ranks.wanted;
  };
}
