import type { Camera } from 'phalanx-gpu/render';
import { OrbitCamera } from '../../shared/orbit-camera.js';
import type { Show } from './show.js';

/** Metres that the hips may stray before the camera goes along, so that it does not sway with each step. */
const SLACK = 0.4;
/** Seconds in which it makes up two thirds of that slack. */
const DRIFT = 1.5;
/** The width or height of what is framed, as a share of the camera's distance. */
const FILL = 0.54;
const FARTHEST = 90;

/** The orbit camera, kept on a character that travels. */
export class FollowCamera {
  private readonly orbit: OrbitCamera;
  private followed = [0, 0, 0];

  constructor(private readonly canvas: HTMLCanvasElement) {
    this.orbit = new OrbitCamera(canvas, { distance: 4, yaw: 0.5, pitch: 0.16 });
  }

  /** Frames the first character, or the crowd. */
  frame(show: Show): void {
    const [width, height, depth] = show.fit.sides;
    const across = Math.hypot(width, depth) + show.radius * 1.5;
    const aspect = this.canvas.clientWidth / this.canvas.clientHeight || 1;
    const distance = Math.max(height, across / Math.min(aspect, 1.5)) / FILL + Math.min(width, depth) / 2;
    this.followed = [0, 0, 0];
    Object.assign(this.orbit.goal, {
      target: [0, height * 0.55, 0],
      distance: Math.min(distance, FARTHEST),
      pitch: show.radius > 0 ? 0.4 : 0.16,
    });
  }

  update(dt: number, show: Show): Camera {
    const { names, humanoid } = show.crowd.character.skeleton;
    const hips = names[humanoid.get('Hips') ?? -1];
    const [id] = show.ids;
    const place =
      hips === undefined
        ? show.crowd.position(id).map((value, axis) => value - show.fit.position[axis])
        : show.crowd.jointMatrix(id, hips).slice(12);
    for (const axis of [0, 2]) {
      const offset = place[axis] - this.followed[axis];
      const slack = Math.min(Math.max(offset, -SLACK), SLACK);
      const move = offset - slack * Math.exp(-dt / DRIFT);
      this.followed[axis] += move;
      this.orbit.goal.target[axis] += move;
    }
    return this.orbit.update(dt);
  }
}
