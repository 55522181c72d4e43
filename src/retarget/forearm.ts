// A rig may have no wrist joint: its fingers are children of the forearm, or its arm ends there.
import { footVertices } from '../assets/foot-outline.js';
import { DEGREE } from '../common/angles.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { FINGERS } from '../humanoid/profile.js';
import { meanOf } from './directions.js';
import type { Posture, Vector } from './posture.js';
import type { Rig } from './rig.js';

/** Of an arm that is modelled at ease. */
const MAX_ELBOW_BEND = 50 * DEGREE;
const SAME_AXIS = 5 * DEGREE;

/** The bones at the roots of one side's fingers, from the index finger on. */
export function knucklesOf({ bones }: Rig, side: string): string[] {
  return FINGERS.slice(1)
    .map((finger) => `${side}${finger}Proximal`)
    .filter((bone) => bones.has(bone));
}

/**
 * The unit vector along a forearm, in its joint's axes: towards the wrist, or else the knuckles, a child or the middle of
 * its mesh. Zero if it has none of these.
 */
export function forearmAxis(rig: Rig, side: string, pose: Posture): Vector {
  const { bones, skeleton, meshes } = rig;
  const elbow = bones.get(`${side}LowerArm`)!;
  const children = [...skeleton.parents.keys()].filter((joint) => skeleton.parents[joint] === elbow);
  const shoulder = bones.get(`${side}UpperArm`)!;
  // A child near the elbow, or far off the arm's line, is a helper or a prop.
  const isTip = (child: number): boolean =>
    pose.distance(elbow, child) > pose.distance(shoulder, elbow) / 4 &&
    (vec3d.angle(pose.direction(shoulder, elbow), pose.direction(elbow, child)) < MAX_ELBOW_BEND ||
      vec3d.angle(pose.local.translations[elbow], pose.local.translations[child]) < SAME_AXIS);
  const ends = [
    [bones.get(`${side}Hand`)],
    knucklesOf(rig, side).map((bone) => bones.get(bone)),
    [best(children.filter(isTip), (child) => pose.distance(elbow, child))],
  ].find((joints) => joints[0] !== undefined);
  if (ends) {
    const line = vec3d.subtract(meanOf(ends.map((joint) => pose.positions[joint!])), pose.positions[elbow]);
    return vec3d.normalize(vec3d.transformQuat(line, quatd.conjugate(pose.rotations[elbow])));
  }
  const toAxes = mat4d.scale(mat4d.identity(), pose.scales[elbow]);
  const vertices = footVertices(
    meshes,
    skeleton.names.map((_, joint) => joint === elbow && toAxes),
  );
  return vec3d.normalize(meanOf(vertices.map(({ position }) => Array.from(position))));
}
