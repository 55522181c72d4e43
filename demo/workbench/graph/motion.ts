// The controls that stand in for a game's calls of `setMotion`.
import type { GraphNode } from 'phalanx-gpu';
import { html } from '../dom.js';
import type { Show } from '../stage/show.js';
import { allNodes } from './nodes.js';
import { createSlider } from './slider.js';

export function readsMotion(root: GraphNode): boolean {
  return allNodes(root).some(
    ({ node }) =>
      node.type === 'locomotion' ||
      (node.type === 'stateMachine' &&
        node.transitions?.some(({ when }) => /\bgroundSpeed\s*\(/.test(when ?? ''))),
  );
}

/** Its values outlast the graph, so that an edit does not undo them. */
export class Motion {
  readonly controls: HTMLElement[];
  /** Metres per second, degrees, and radians per second. */
  private readonly values = { speed: 1.2, direction: 0, turn: 0 };
  private readonly keepsFacing = html('input', { type: 'checkbox', onchange: () => this.send() });
  private show: Show | undefined = undefined;
  /** Radians: how far the path has turned, and the yaw to hold. */
  private turned = 0;
  private yaw = 0;
  /** The crowd's time at the last update. */
  private time = 0;

  constructor() {
    const slider = (name: string, key: keyof Motion['values'], min: number, max: number): HTMLElement =>
      createSlider(name, { min, max, value: this.values[key] }, (value) => {
        this.values[key] = value;
        this.send();
      }).control;
    this.controls = [
      slider('Speed', 'speed', 0, 8),
      slider('Direction', 'direction', -180, 180),
      slider('Turn', 'turn', -3, 3),
      html('label', {}, this.keepsFacing, 'Keep facing'),
    ];
  }

  /** The velocity before any turn. Undefined if nothing is being moved. */
  get straightVelocity(): number[] | undefined {
    return this.show && this.velocityAfter(0);
  }

  /** @param show Undefined if its graph takes no notice of motion. */
  attach(show: Show | undefined): void {
    this.show = show;
    this.turned = this.yaw = 0;
    this.time = show?.crowd.time ?? 0;
    this.send();
  }

  /** Call it each frame. */
  update(): void {
    if (!this.show) return;
    const { crowd, ids } = this.show;
    const angle = this.values.turn * (crowd.time - this.time);
    this.time = crowd.time;
    this.turned += angle;
    this.yaw = this.holdsYaw ? this.yaw + angle : crowd.yaw(ids[0]);
    if (angle !== 0) this.send();
  }

  /** Call it when the crowd has grown, too. */
  send(): void {
    const yaw = this.holdsYaw ? this.yaw : undefined;
    this.show?.crowd.setMotion(this.show.ids, { velocity: this.velocityAfter(this.turned), yaw });
  }

  private get holdsYaw(): boolean {
    return this.keepsFacing.checked || this.values.speed === 0;
  }

  private velocityAfter(turned: number): number[] {
    const { speed, direction } = this.values;
    const heading = (direction * Math.PI) / 180 + turned;
    return [speed * Math.sin(heading), 0, speed * Math.cos(heading)];
  }
}
