import { PhalanxError } from 'phalanx-gpu';
import { drawingSize } from './quality.js';

const NO_WEBGPU =
  'This demo needs WebGPU, and this browser does not offer it here. It works in a current Chrome, Edge, Safari or ' +
  'Firefox, with hardware acceleration turned on, on a page served over HTTPS or from localhost.';

export function element<T extends HTMLElement>(selector: string): T {
  const found = document.querySelector<T>(selector);
  if (!found) throw new Error(`The page has no ${selector}.`);
  return found;
}

/** Shows text in the middle of the page, or hides the notice if there is no text. */
export function showNotice(text?: string): void {
  const notice = element('#notice');
  notice.hidden = !text;
  notice.textContent = text ?? '';
}

/** What to tell a visitor about a failure. */
export function explain(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const isUnsupported = error instanceof PhalanxError && error.code === 'unsupported';
  return `${isUnsupported ? NO_WEBGPU : 'The demo has stopped.'}\n\n${message}`;
}

/** Runs a page's code, and explains a failure in place of the picture. */
export function runPage(main: (canvas: HTMLCanvasElement) => Promise<void>): void {
  main(element('canvas')).catch((error) => {
    console.error(error);
    showNotice(explain(error));
  });
}

/** The canvas's size on the screen, in the screen's own pixels. */
export function screenSize(canvas: HTMLCanvasElement): [number, number] {
  return [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
}

/** Call before each picture, to keep the drawing buffer the shape of the canvas on screen. */
export function fitCanvas(canvas: HTMLCanvasElement, maxPixels: number): void {
  const [width, height] = drawingSize(...screenSize(canvas), maxPixels);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}
