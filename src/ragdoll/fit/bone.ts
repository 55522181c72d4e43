// What the skeleton says about a body, before the mesh is looked at.
import { statureOf } from '../../assets/stature.js';
import { vec3d } from '../../common/math/index.js';
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { RagdollLimit } from '../model.js';
import type { BodyNode } from './body-tree.js';
import { directionTo, type Vector } from './geometry.js';
import { coneLimit, type Bearing } from './limits.js';

/** Model space, at rest. */
export interface Bone {
  /** With `to` and `radius`, the capsule of a body that has no mesh. */
  readonly from: Vector;
  readonly to: Vector;
  readonly radius: number;
  /**
   * Where the capsule's axis lies:
   * - 'limb': from `from` to `to`
   * - 'lengthwise': along the bearing, as far as the mesh goes
   * - 'trunk': for a humanoid's hips, chest and head: upright or across, on the longest side of the mesh
   * - 'free': along the mesh's principal axis
   */
  readonly shape: 'limb' | 'lengthwise' | 'trunk' | 'free';
  /** The axes that the mesh is measured along. */
  readonly bearing: Bearing;
  readonly limit: RagdollLimit;
}

/** Shares of the creature's size. */
const MIN_LENGTH = 0.01;
const TIP_LENGTH = 0.05;
/** A share of the bone's length. */
const RADIUS = 0.25;

/** For a joint of no known anatomy. It points at the child body that continues it best, or else at its farthest joint. */
export function plainBone(rig: ModifierRig, nodes: readonly BodyNode[], index: number): Bone {
  const { joint, parent } = nodes[index];
  const { size } = statureOf(rig.skeleton);
  const from = rig.restPosition(joint);
  const positionsOf = (joints: number[]): Vector[] =>
    joints.map((each) => rig.restPosition(each)).filter((at) => vec3d.distance(at, from) > MIN_LENGTH * size);
  const children = positionsOf(nodes.filter((node) => node.parent === index).map((node) => node.joint));
  const [above] = positionsOf(parent < 0 ? [] : [nodes[parent].joint]);
  const onward = above ? directionTo(above, from) : rig.forward;
  const best = (points: Vector[], score: (point: Vector) => number): Vector | undefined =>
    points.sort((a, b) => score(b) - score(a))[0];
  const below = [...rig.skeleton.names.keys()].filter((each) => rig.isWithin(joint, each));
  const to =
    best(children, (point) => vec3d.dot(directionTo(from, point), onward)) ??
    best(positionsOf(below), (point) => vec3d.distance(point, from)) ??
    vec3d.addScaled(from, onward, TIP_LENGTH * size);
  const along = directionTo(from, to);
  return {
    from,
    to,
    radius: RADIUS * vec3d.distance(from, to),
    shape: children.length === 0 ? 'free' : children.length === 1 && parent >= 0 ? 'limb' : 'lengthwise',
    bearing: [along, vec3d.cross(rig.up, rig.forward)],
    limit: coneLimit(along),
  };
}
