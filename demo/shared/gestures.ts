// Taps and dragged boxes on a canvas that also has a camera to drag.
import { make } from './controls.js';
import { pointerOnCanvas } from './screen.js';

/** Pixels that a pointer may move in a tap. */
const TAP_SLOP = 6;

/** Calls back for a click or a tap that was no drag, with its place as `pointerOnCanvas` gives it. */
export function onTap(canvas: HTMLElement, tapped: (pointer: [number, number]) => void): void {
  let press = [0, 0];
  canvas.addEventListener('pointerdown', ({ clientX, clientY }) => (press = [clientX, clientY]));
  canvas.addEventListener('click', (event) => {
    if (Math.hypot(event.clientX - press[0], event.clientY - press[1]) <= TAP_SLOP)
      tapped(pointerOnCanvas(canvas, event));
  });
}

/** Two opposite corners, and the canvas's size, in pixels. */
export interface DraggedBox {
  from: number[];
  to: number[];
  size: number[];
}

/** Covers the canvas with an element on which a drag draws a box. Hide that element to drag the camera. */
export function onBoxDrag(canvas: HTMLElement, dragged: (box: DraggedBox) => void): HTMLElement {
  const box = make('div', { hidden: true });
  const cover = make('div', { className: 'box-drag' }, box);
  canvas.after(cover);
  let from = [0, 0];
  cover.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
    cover.setPointerCapture(pointerId);
    from = [offsetX, offsetY];
  };
  cover.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    box.hidden = !cover.hasPointerCapture(pointerId);
    Object.assign(box.style, {
      left: `${Math.min(from[0], offsetX)}px`,
      top: `${Math.min(from[1], offsetY)}px`,
      width: `${Math.abs(offsetX - from[0])}px`,
      height: `${Math.abs(offsetY - from[1])}px`,
    });
  };
  cover.onpointerup = ({ pointerId, offsetX, offsetY }) => {
    if (cover.hasPointerCapture(pointerId))
      dragged({ from, to: [offsetX, offsetY], size: [canvas.clientWidth, canvas.clientHeight] });
  };
  cover.onlostpointercapture = () => (box.hidden = true);
  return cover;
}
