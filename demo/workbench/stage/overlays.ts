import type { Skeleton, Vrm } from 'phalanx-gpu';
import type { DebugLines } from 'phalanx-gpu/render';
import { vec3d, type Vec3d } from 'wgpu-matrix';
import type { Show } from './show.js';

const COLORS = { bone: [0.3, 0.9, 1], chosen: [1, 1, 1], collider: [1, 0.25, 0.7], spring: [0.5, 1, 0.3] };

/** Lines over the first character: its skeleton, one chosen joint, and a VRM's colliders and springs. */
export class Overlays {
  showsSkeleton = false;
  showsColliders = false;
  /** The name of a joint to ring. */
  chosenJoint: string | undefined;
  /** After modifiers, so they come from the GPU, a frame or so late. */
  private read: { show: Show; matrices: Float32Array } | undefined;
  private isReading = false;

  draw(show: Show, debug: DebugLines): void {
    const { skeleton, meshes, vrm } = show.crowd.character;
    const chosen = skeleton.names.indexOf(this.chosenJoint as string);
    const showsSkeleton = this.showsSkeleton || meshes.length === 0 || chosen >= 0;
    if (!showsSkeleton && !(this.showsColliders && vrm)) return void (this.read = undefined);
    this.request(show);
    if (this.read?.show !== show) return;
    const { matrices } = this.read;
    if (showsSkeleton) debug.skeleton(skeleton, matrices, COLORS.bone);
    if (chosen >= 0) debug.sphere(matrices.subarray(chosen * 16 + 12, chosen * 16 + 15), 0.05, COLORS.chosen);
    if (this.showsColliders && vrm) drawSprings(debug, vrm, skeleton, matrices);
  }

  private request(show: Show): void {
    if (this.isReading) return;
    this.isReading = true;
    show.crowd
      .readJoints(show.ids[0])
      .then((matrices) => (this.read = matrices.every(Number.isFinite) ? { show, matrices } : undefined))
      // The crowd was replaced, or the device lost, before the answer came.
      .catch(() => (this.read = undefined))
      .finally(() => (this.isReading = false));
  }
}

function drawSprings(
  debug: DebugLines,
  { colliders, springs }: Vrm,
  skeleton: Skeleton,
  matrices: Float32Array,
): void {
  const matrixOf = (joint: string): Float32Array =>
    matrices.subarray(skeleton.joint(joint) * 16).subarray(0, 16);
  const toWorld = (joint: string, point: readonly number[] = [0, 0, 0]): Vec3d =>
    vec3d.transformMat4([...point], matrixOf(joint));
  for (const collider of colliders) {
    const center = toWorld(collider.joint, collider.offset);
    if (collider.shape === 'plane') {
      const normal = vec3d.normalize(
        vec3d.transformMat4Upper3x3([...collider.normal], matrixOf(collider.joint)),
      );
      debug.line(center, vec3d.addScaled(center, normal, 0.2), COLORS.collider);
      const corners = around(normal, 0.4).map((offset) => vec3d.add(center, offset));
      corners.forEach((corner, index) => debug.line(corner, corners[(index + 1) % 4], COLORS.collider));
      continue;
    }
    const radius = Math.abs(collider.radius) * vec3d.length(matrixOf(collider.joint));
    debug.sphere(center, radius, COLORS.collider);
    if (collider.shape !== 'capsule') continue;
    const tail = toWorld(collider.joint, collider.tail);
    debug.sphere(tail, radius, COLORS.collider);
    for (const offset of around(vec3d.normalize(vec3d.subtract(tail, center)), radius))
      debug.line(vec3d.add(center, offset), vec3d.add(tail, offset), COLORS.collider);
  }
  for (const { joints, tail } of springs) {
    const points = joints.map(({ joint }) => toWorld(joint));
    if (tail) points.push(toWorld(joints[joints.length - 1].joint, tail));
    points.slice(1).forEach((point, index) => debug.line(points[index], point, COLORS.spring));
  }
}

/** Four offsets at right angles to a unit axis, in order around it. */
function around(axis: Vec3d, length: number): Vec3d[] {
  const first = vec3d.setLength(vec3d.cross(axis, Math.abs(axis[1]) < 0.9 ? [0, 1, 0] : [1, 0, 0]), length);
  const second = vec3d.cross(axis, first);
  return [first, second, vec3d.negate(first), vec3d.negate(second)];
}
