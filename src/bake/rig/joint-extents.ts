// Upper bounds on a skeleton's proportions that hold whatever the rotations are.
import type { Skeleton } from '../../assets/skeleton.js';

/** Per joint, the maxima over some set of poses. */
export interface JointExtents {
  /** Longest translation, in the parent's space. */
  readonly offset: Float32Array;
  /** Farthest translation from the rest translation, in the parent's space. */
  readonly travel: Float32Array;
  /** Largest scale on any axis. */
  readonly scale: Float32Array;
}

export function restExtents({ jointCount, rest }: Skeleton): JointExtents {
  const perJoint = (
    values: Float32Array,
    measure: (x: number, y: number, z: number) => number,
  ): Float32Array =>
    new Float32Array(jointCount).map((_, joint) =>
      measure(values[joint * 3], values[joint * 3 + 1], values[joint * 3 + 2]),
    );
  return {
    offset: perJoint(rest.translations, Math.hypot),
    travel: new Float32Array(jointCount),
    scale: perJoint(rest.scales, (x, y, z) => Math.max(Math.abs(x), Math.abs(y), Math.abs(z))),
  };
}

/** Widens `extents` to hold `other` too. Returns whether that changed them. */
export function includeExtents(extents: JointExtents, other: JointExtents): boolean {
  let hasGrown = false;
  for (const field of ['offset', 'travel', 'scale'] as const) {
    const [own, others] = [extents[field], other[field]];
    for (let joint = 0; joint < own.length; joint++) {
      if (others[joint] <= own[joint]) continue;
      own[joint] = others[joint];
      hasGrown = true;
    }
  }
  return hasGrown;
}

export interface JointReach {
  /** Model-space length of one unit in the parent's space. */
  readonly parentScale: Float64Array;
  /** Model-space distance from the joint to the farthest point that moves with it. */
  readonly reach: Float64Array;
  /** Model-space distance from the origin to the farthest point. */
  readonly radius: number;
}

/** @param ownRadius Gives the model-space radius of a joint's own vertices, from the joint's model-space scale. */
export function jointReach(
  parents: Int32Array,
  extents: JointExtents,
  ownRadius: (joint: number, scale: number) => number,
): JointReach {
  const parentScale = new Float64Array(parents.length);
  const reach = new Float64Array(parents.length);
  parents.forEach((parent, joint) => {
    parentScale[joint] = parent < 0 ? 1 : parentScale[parent] * extents.scale[parent];
    reach[joint] = ownRadius(joint, parentScale[joint] * extents.scale[joint]);
  });
  let radius = 0;
  for (let joint = parents.length - 1; joint >= 0; joint--) {
    const fromParent = extents.offset[joint] * parentScale[joint] + reach[joint];
    if (parents[joint] < 0) radius = Math.max(radius, fromParent);
    else reach[parents[joint]] = Math.max(reach[parents[joint]], fromParent);
  }
  return { parentScale, reach, radius };
}
