// In: a humanoid and its meshes. Out: for its knees, feet and toes, the few vertices that can touch the ground first.
import { matrixAt } from '../assets/pose.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import type { Rotation, Vector } from './posture.js';
import type { Hull, Stance, TargetLegs } from './rig.js';

/**
 * What lies further from a thigh or a shin than both of these is a robe or a weapon, and bears no weight. In leg lengths,
 * and as a share of the distance between the hip joints.
 */
const [MAX_RADIUS_BY_LENGTH, MAX_RADIUS_BY_WIDTH] = [0.2, 0.5];
/** The share of the shin that counts. Its lower end may be within the foot, or be a hem. */
const SHIN_SHARE = 0.6;

/** To the faces, edges and corners of a cube. */
const DIRECTIONS = /* @__PURE__ */ Array.from({ length: 27 }, (_, i) => [
  (i % 3) - 1,
  (Math.floor(i / 3) % 3) - 1,
  Math.floor(i / 9) - 1,
]).filter((direction) => direction.some(Boolean));

/** Keeps the furthest of the points that it is given, in each direction. They are in body space, from the joint. */
class Extremes {
  readonly points = DIRECTIONS.map(() => vec3d.create());
  private readonly reaches = new Float64Array(DIRECTIONS.length);

  constructor(
    readonly joint: number,
    private readonly accepts: (point: Vector) => boolean = () => true,
  ) {}

  add(point: Vector): void {
    if (!this.accepts(point)) return;
    const [x, y, z] = [point[0], point[1], point[2]];
    for (let i = 0; i < DIRECTIONS.length; i++) {
      const direction = DIRECTIONS[i];
      const reach = x * direction[0] + y * direction[1] + z * direction[2];
      if (reach <= this.reaches[i]) continue;
      this.reaches[i] = reach;
      this.points[i].set(point);
    }
  }

  toHull(neutral: Rotation): Hull {
    const distinct = new Map(this.points.map((point) => [point.join(), point]));
    const points = [...distinct.values()].map((point) =>
      vec3d.transformQuat(point, quatd.conjugate(neutral)),
    );
    return { joint: this.joint, points, radius: Math.max(...points.map((point) => vec3d.length(point))) };
  }
}

/** A hull holds its own joint, so a leg without a mesh has hulls too. */
export function measureHulls({
  rig,
  reference,
  neutral,
  legs,
  size,
  anchors,
}: Stance): Pick<TargetLegs, 'knees' | 'feet' | 'hasMesh' | 'floor'> {
  const { parents } = rig.skeleton;
  const radius = Math.max(MAX_RADIUS_BY_LENGTH * size, MAX_RADIUS_BY_WIDTH * reference.distance(...anchors));
  /** Whether a point is near a bone that runs straight down for `length`. */
  const isNear =
    (length: number) =>
    (point: Vector): boolean =>
      Math.hypot(point[0], point[2]) < radius && point[1] < radius && point[1] > -length;
  const sides = legs!.joints.map(([hip, knee, ankle, toe]) => [
    new Extremes(hip, isNear(reference.distance(hip, knee) + radius)),
    new Extremes(knee, isNear(reference.distance(knee, ankle) * SHIN_SHARE)),
    ...[...new Set([ankle, toe])].map((joint) => new Extremes(joint)),
  ]);
  const parts = sides.flat();
  const owners: (Extremes | undefined)[] = [];
  parents.forEach((parent, joint) =>
    owners.push(parts.find((part) => part.joint === joint) ?? owners[parent]),
  );

  /** From a joint's space to its owner's body space. */
  function toOwner(joint: number, owner: number): Float64Array {
    const matrix = mat4d.scale(mat4d.fromQuat(reference.rotations[joint]), reference.scales[joint]);
    matrix.set(vec3d.subtract(reference.positions[joint], reference.positions[owner]), 12);
    return mat4d.multiply(
      mat4d.fromQuat(quatd.multiply(neutral[owner], quatd.conjugate(reference.rotations[owner]))),
      matrix,
    );
  }

  const point = vec3d.create();
  for (const { positions, joints, skin, hidden } of rig.meshes) {
    if (hidden) continue;
    const matrices = Array.from(skin.joints, (joint, entry) => {
      const owner = owners[joint];
      return owner && mat4d.multiply(toOwner(joint, owner.joint), matrixAt(skin.inverseBinds, entry));
    });
    for (let vertex = 0; vertex < positions.length / 3; vertex++) {
      const entry = joints[vertex * 4];
      const matrix = matrices[entry];
      if (!matrix) continue;
      vec3d.set(positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2], point);
      owners[skin.joints[entry]]!.add(vec3d.transformMat4(point, matrix, point));
    }
  }

  const { ground, ankle, toe } = legs!.levels;
  const bottoms = sides.flatMap((side) =>
    side.slice(2).flatMap(({ points }, i) => points.map(([, y]) => [ankle, toe][i] + y)),
  );
  const hulls = sides.map((side) => side.map((part) => part.toHull(neutral[part.joint])));
  return {
    knees: hulls.map((side) => side.slice(0, 2)),
    feet: hulls.map((side) => side.slice(2)),
    hasMesh: hulls.flat().some(({ points }) => points.length > 1),
    floor: Math.min(ground, ...bottoms),
  };
}
