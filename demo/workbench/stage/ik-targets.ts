// Targets for a humanoid's head and hands, as handles over the picture to drag or to move by the arrow keys.
import { lookAt, twoBoneIk, type Modifier } from 'phalanx-gpu';
import type { DebugLines } from 'phalanx-gpu/render';
import { mat4d, vec3d, type Mat4d, type Vec3d } from 'wgpu-matrix';
import { element } from '../../shared/page.js';
import { html, redraw } from '../dom.js';
import { bonesOf, type Asset } from '../project/asset.js';
import type { Show } from './show.js';

/** Each target starts at `offset` from `bone`, in lengths of the arm. */
const TARGETS = [
  { name: 'look', bone: 'Head', offset: [0.9, 0.4, 1.5] },
  { name: 'left hand', bone: 'LeftUpperArm', offset: [0.45, -0.3, 0.6] },
  { name: 'right hand', bone: 'RightUpperArm', offset: [-0.6, 0.5, 0.35] },
];
/** Pixels right and down. */
const KEYS = new Map([
  ['ArrowLeft', [-8, 0]],
  ['ArrowRight', [8, 0]],
  ['ArrowUp', [0, -8]],
  ['ArrowDown', [0, 8]],
]);
const COLOR = [1, 0.85, 0.1];

/** Made from the corrected bone map, which must have all the required bones. */
export function ikModifiers(asset: Asset): Modifier[] {
  const bones = bonesOf(asset).bones as Record<string, string>;
  const arms = ['Left', 'Right'].map((side) =>
    twoBoneIk({
      name: `${side.toLowerCase()} hand`,
      tip: bones[`${side}Hand`],
      middle: bones[`${side}LowerArm`],
      root: bones[`${side}UpperArm`],
    }),
  );
  return [lookAt({ name: 'look', joints: { [bones.Head]: 1 } }), ...arms];
}

export class IkTargets {
  private readonly layer = element('#handles');
  private readonly handles = TARGETS.map(({ name }, index) => this.makeHandle(name, index));
  /** In model space, so that every character of a crowd can share them. */
  private points: Vec3d[] = [];
  private modelToClip = mat4d.identity();
  private subject: Asset | undefined;
  private show: Show | undefined;

  /** Call it when the crowd has grown, too. */
  attach(show: Show): void {
    const {
      cast: { subject },
      hasTargets,
    } = show.setup;
    this.show = hasTargets ? show : undefined;
    redraw(this.layer, hasTargets ? this.handles : []);
    if (!hasTargets) return;
    if (subject !== this.subject) {
      const { bones } = bonesOf(subject);
      const place = (bone: string): number[] =>
        show.crowd.jointMatrix(show.ids[0], bones[bone]!, [], 'model').slice(12, 15);
      const elbow = place('LeftLowerArm');
      const arm = vec3d.distance(place('LeftUpperArm'), elbow) + vec3d.distance(elbow, place('LeftHand'));
      this.points = TARGETS.map(({ bone, offset }) => vec3d.addScaled(place(bone), offset, arm));
      this.subject = subject;
    }
    this.send(show);
  }

  draw(viewProjection: Mat4d, debug: DebugLines): void {
    if (!this.show) return;
    const toWorld = this.show.modelToWorld();
    const matrix = (this.modelToClip = mat4d.multiply(viewProjection, toWorld));
    this.points.forEach((point, index) => {
      const [x, y, depth] = vec3d.transformMat4(point, matrix);
      const { style } = this.handles[index];
      Object.assign(style, {
        left: `${50 + x * 50}%`,
        top: `${50 - y * 50}%`,
        visibility: depth > 0 ? '' : 'hidden',
      });
      // A plumb line shows how far away it is.
      const world = vec3d.transformMat4(point, toWorld);
      debug.line(world, [world[0], 0, world[2]], COLOR);
    });
  }

  private send({ crowd, ids, setup }: Show): void {
    const hasGaze = setup.cast.subject.modifiers.some(({ name }) => name === 'gaze');
    TARGETS.forEach(({ name }, index) =>
      crowd.modifier(name).setTarget(ids, this.points[index], { space: 'model' }),
    );
    if (hasGaze) crowd.modifier('gaze').setTarget(ids, this.points[0], { space: 'model' });
  }

  /** By pixels across the screen, at the same depth. */
  private move(index: number, right: number, down: number): void {
    if (!this.show) return;
    const step = [(2 * right) / this.layer.clientWidth, (-2 * down) / this.layer.clientHeight, 0];
    const clip = vec3d.add(vec3d.transformMat4(this.points[index], this.modelToClip), step);
    this.points[index] = vec3d.transformMat4(clip, mat4d.inverse(this.modelToClip));
    this.send(this.show);
  }

  private makeHandle(name: string, index: number): HTMLElement {
    const handle = html(
      'button',
      { 'data-key': name, 'aria-label': `Target for ${name}. Move it with the arrow keys.` },
      html('span', {}, name),
    );
    let last = [0, 0];
    const drag = ({ type, pointerId, clientX, clientY }: PointerEvent): void => {
      if (type === 'pointerdown') handle.setPointerCapture(pointerId);
      else if (handle.hasPointerCapture(pointerId)) this.move(index, clientX - last[0], clientY - last[1]);
      last = [clientX, clientY];
    };
    handle.addEventListener('pointerdown', drag);
    handle.addEventListener('pointermove', drag);
    handle.addEventListener('keydown', (event) => {
      const step = KEYS.get(event.key);
      if (!step) return;
      event.preventDefault();
      this.move(index, step[0], step[1]);
    });
    return handle;
  }
}
