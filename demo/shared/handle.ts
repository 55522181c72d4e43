import { make } from './controls.js';
import { pointerOnCanvas, project, unproject } from './screen.js';

const KEY_STEP = 0.04;
const ARROWS: Record<string, number[]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

/** Where a handle is at a time in seconds, until the visitor takes hold of it. */
export type Path = (time: number) => number[];

/** A point in the world that can be dragged across the screen, or moved by the arrow keys. */
export class Handle {
  position: number[];
  private path: Path | undefined;
  private readonly knob: HTMLElement;
  private viewProjection: ArrayLike<number> | undefined;

  /** @param staysLevel Whether dragging keeps the handle's height, rather than its distance from the camera. */
  constructor(
    canvas: HTMLElement,
    label: string,
    path: Path,
    private readonly staysLevel = false,
  ) {
    this.path = path;
    this.position = path(0);
    const knob = (this.knob = make('button', { className: 'handle', hidden: true }, make('span', {}, label)));
    canvas.after(knob);
    knob.onpointerdown = (event) => knob.setPointerCapture(event.pointerId);
    knob.onpointermove = (event) => {
      if (knob.hasPointerCapture(event.pointerId)) this.moveOnScreen(() => pointerOnCanvas(canvas, event));
    };
    knob.onkeydown = (event) => {
      const arrow = ARROWS[event.code];
      if (!arrow) return;
      event.preventDefault();
      this.moveOnScreen((from) => arrow.map((step, axis) => from[axis] + step * KEY_STEP));
    };
  }

  update(time: number, viewProjection: ArrayLike<number>): void {
    this.viewProjection = viewProjection;
    this.position = this.path?.(time) ?? this.position;
    const spot = project(viewProjection, this.position);
    this.knob.hidden = !spot;
    if (spot) Object.assign(this.knob.style, { left: `${50 + spot[0] * 50}%`, top: `${50 - spot[1] * 50}%` });
  }

  private moveOnScreen(move: (from: number[]) => number[]): void {
    const { viewProjection, position } = this;
    const spot = viewProjection && project(viewProjection, position);
    if (!spot) return;
    const [x, y] = move(spot).map((value) => Math.min(Math.max(value, -0.95), 0.95));
    const [near, far] = [1, spot[2]].map((depth) => unproject(viewProjection, [x, y, depth]));
    const share = this.staysLevel ? (position[1] - near[1]) / (far[1] - near[1]) : 1;
    if (!(share > 0 && share < 10)) return;
    this.path = undefined;
    this.position = near.map((from, axis) => from + (far[axis] - from) * share);
  }
}
