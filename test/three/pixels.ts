import { saveScreenshot } from '../support/screenshot.js';

export const SIZE = 192;

export function copyCanvas(source) {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d');
  context.drawImage(source, 0, 0);
  return context.getImageData(0, 0, SIZE, SIZE);
}

/** Of 255, in any channel. */
const TOLERANCE = 8;

const differ = (a, b, at) => [0, 1, 2].some((i) => Math.abs(a.data[at + i] - b.data[at + i]) > TOLERANCE);

/** How many pixels two pictures disagree on. */
export function changedPixels(a, b) {
  let count = 0;
  for (let at = 0; at < a.data.length; at += 4) count += Number(differ(a, b, at));
  return count;
}

/**
 * Compares only the pixels that either picture changes from the empty scene, so that the background earns nothing.
 * The two are saved side by side.
 */
export async function compareOwnPixels(name, { empty, expected, actual }) {
  let [covered, matching] = [0, 0];
  for (let at = 0; at < empty.data.length; at += 4) {
    if (!differ(empty, expected, at) && !differ(empty, actual, at)) continue;
    covered++;
    matching += Number(!differ(expected, actual, at));
  }
  const canvas = new OffscreenCanvas(empty.width * 2, empty.height);
  canvas.getContext('2d').putImageData(expected, 0, 0);
  canvas.getContext('2d').putImageData(actual, empty.width, 0);
  await saveScreenshot(name.replace(/\W+/g, '-'), canvas);
  return { covered, share: matching / covered };
}
