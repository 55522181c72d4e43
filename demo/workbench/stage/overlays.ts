import type { Skeleton, Vrm } from 'phalanx-gpu';
import type { DebugLines } from 'phalanx-gpu/render';
import { mat4d, vec3d, type Mat4d, type Vec3d } from 'wgpu-matrix';
import { JointFeed } from './joint-feed.js';
import type { Show } from './show.js';

const COLORS = {
  bone: [0.2, 0.9, 1],
  otherJoint: [0.1, 0.24, 0.4],
  chosen: [1, 1, 1],
  collider: [1, 0.25, 0.7],
  spring: [0.5, 1, 0.3],
};

/** Lines over the first character: its skeleton, one chosen joint, and a VRM's colliders and springs. */
export class Overlays {
  showsSkeleton = false;
  showsColliders = false;
  /** The name of a joint to highlight. */
  chosenJoint: string | undefined;
  private feed: JointFeed | undefined;

  /** Call it before the picture is rendered, and `drawn` after. */
  draw(show: Show, debug: DebugLines): void {
    const { skeleton, meshes, vrm } = show.crowd.character;
    const chosen = skeleton.names.indexOf(this.chosenJoint as string);
    const showsSkeleton = this.showsSkeleton || meshes.length === 0 || chosen >= 0;
    if (!showsSkeleton && !(this.showsColliders && vrm)) return void (this.feed = undefined);
    if (this.feed?.show !== show) this.feed = new JointFeed(show);
    // A joint scaled to nothing has no inverse, and so no place that can be drawn.
    const joints = this.feed
      .joints()
      .map((matrix) => (matrix.every(Number.isFinite) ? matrix : mat4d.identity()));
    if (joints.length === 0) return;
    if (showsSkeleton) drawSkeleton(debug, skeleton, joints);
    if (chosen >= 0) debug.sphere(mat4d.getTranslation(joints[chosen]), 0.05, COLORS.chosen);
    if (this.showsColliders && vrm) drawSprings(debug, vrm, skeleton, joints);
  }

  drawn(): void {
    this.feed?.refresh();
  }
}

/** A humanoid's other joints, such as a rig's controls, are drawn faintly, so that its body stands out. */
function drawSkeleton(debug: DebugLines, { parents, humanoid }: Skeleton, joints: Mat4d[]): void {
  const bones = new Set(
    [...humanoid].flatMap(([bone, joint]) => (bone === 'Root' || bone === 'Hips' ? [] : joint)),
  );
  parents.forEach((parent, joint) => {
    if (parent < 0) return;
    const color = bones.size === 0 || bones.has(joint) ? COLORS.bone : COLORS.otherJoint;
    debug.line(mat4d.getTranslation(joints[parent]), mat4d.getTranslation(joints[joint]), color);
  });
}

function drawSprings(
  debug: DebugLines,
  { colliders, springs }: Vrm,
  skeleton: Skeleton,
  matrices: Mat4d[],
): void {
  const matrixOf = (joint: string): Mat4d => matrices[skeleton.joint(joint)];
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
