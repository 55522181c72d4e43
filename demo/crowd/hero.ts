import type { Crowd } from 'phalanx-gpu';
import { element } from '../shared/page.js';
import { pointerOnCanvas } from '../shared/screen.js';
import { RUN, WALK } from './army.js';
import { speedToward, turnToward } from './drill.js';
import { yawRotation, type Ranks } from './ranks.js';

const DIRECTIONS: Record<string, number[]> = { KeyW: [0, 1], KeyS: [0, -1], KeyA: [-1, 0], KeyD: [1, 0] };

/** The soldier that the visitor steers, by keyboard or by the stick on the screen. */
export class Hero {
  id: number | undefined;
  private index = 0;
  private stick = [0, 0];
  private isRunning = false;
  private readonly held = new Set<string>();

  constructor(
    private readonly canvas: HTMLElement,
    private readonly soldiers: Crowd,
    private readonly ranks: Ranks,
  ) {
    const fire = (trigger: string) => (): void => {
      if (this.id !== undefined) soldiers.parameter(trigger).fire(this.id);
      canvas.focus();
    };
    const actions: Record<string, () => void> = {
      Space: fire('jump'),
      KeyR: fire('roll'),
      Escape: () => this.take(undefined),
    };
    element('#jump').onclick = actions.Space;
    element('#roll').onclick = actions.KeyR;
    element('#leave').onclick = actions.Escape;

    // In the capture phase, so that the camera does not slide on the same keys.
    const press = (event: KeyboardEvent): void => {
      this.isRunning = event.shiftKey;
      const isOurs = event.code in DIRECTIONS || event.code in actions;
      if (this.id === undefined || !isOurs || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.code in DIRECTIONS) this.held.add(event.code);
      else actions[event.code]();
    };
    canvas.addEventListener('keydown', press, { capture: true });
    canvas.addEventListener('keyup', (event) => {
      this.isRunning = event.shiftKey;
      this.held.delete(event.code);
    });
    canvas.addEventListener('blur', () => this.held.clear());
    this.listenToStick(element('#stick'), element('#stick div'));
  }

  /** Takes control of a soldier. Without an id, gives up control. */
  take(id: number | undefined): void {
    this.id = id;
    if (id !== undefined) this.index = this.ranks.ids.indexOf(id);
    element('#steering').hidden = id === undefined;
    this.canvas.focus();
  }

  /** Returns the hero's position, if there is a hero. Forward is away from a camera at `cameraYaw`. */
  update(dt: number, cameraYaw: number): number[] | undefined {
    const { soldiers, index } = this;
    if (this.id !== undefined && !soldiers.has(this.id)) this.take(undefined);
    if (this.id === undefined) return undefined;
    const pushes = [this.stick, ...[...this.held].map((code) => DIRECTIONS[code])];
    const [right, ahead] = [0, 1].map((axis) => pushes.reduce((sum, push) => sum + push[axis], 0));
    const push = Math.min(Math.hypot(right, ahead), 1);
    const fastest = this.held.size > 0 && !this.isRunning ? 1.5 * WALK : RUN;
    const speed = soldiers.parameter('speed');
    speed.set(this.id, speedToward(speed.get(this.id), fastest * push ** 2, dt));
    if (push > 0) {
      const { headings } = this.ranks;
      headings[index] = turnToward(headings[index], cameraYaw + Math.atan2(right, -ahead), dt);
      soldiers.setTransform(this.id, { rotation: yawRotation(headings[index]) });
    }
    return soldiers.position(this.id);
  }

  private listenToStick(pad: HTMLElement, knob: HTMLElement): void {
    const move = (to: number[]): void => {
      this.stick = to.map((value) => value / Math.max(Math.hypot(...to), 1));
      knob.style.translate = `${this.stick[0] * 75}% ${this.stick[1] * -75}%`;
    };
    pad.onpointerdown = (event) => {
      pad.setPointerCapture(event.pointerId);
      move(pointerOnCanvas(pad, event));
    };
    pad.onpointermove = (event) =>
      pad.hasPointerCapture(event.pointerId) && move(pointerOnCanvas(pad, event));
    pad.onlostpointercapture = () => move([0, 0]);
  }
}
