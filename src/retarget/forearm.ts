// A rig may have no wrist joint: its fingers are children of the forearm, or its arm ends there.
import { footVertices } from '../assets/foot-outline.js';
import { mat4d, quatd, vec3d } from '../common/math/index.js';
import { best } from '../humanoid/joint-tree.js';
import { FINGERS } from '../humanoid/profile.js';
import { meanOf } from './directions.js';
import type { Posture, Vector } from './posture.js';
import type { Rig } from './rig.js';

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
  const reach = pose.distance(bones.get(`${side}UpperArm`)!, elbow);
  const ends = [
    [bones.get(`${side}Hand`)],
    knucklesOf(rig, side).map((bone) => bones.get(bone)),
    [
      best(children, (child) =>
        pose.distance(elbow, child) > reach / 4 ? pose.distance(elbow, child) : -Infinity,
      ),
    ],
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
