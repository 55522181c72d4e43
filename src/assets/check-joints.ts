// The checks of the joints that a user gives to `createSkeleton`. The file readers check their own.
import { checkInteger, checkOptions, invalidArgument } from '../common/check.js';
import { unknownName } from '../common/suggest.js';
import { readVector } from '../common/vectors.js';
import type { JointOptions } from './create-skeleton.js';
import type { JointInput } from './vector-inputs.js';

const OPERATION = 'createSkeleton';

/** Returns the joints with their vectors as numbers. */
export function checkJoints(joints: readonly JointInput[], skeletonName: string): JointOptions[] {
  const names = new Set<string>();
  for (const [listed, joint] of joints.entries()) {
    checkOptions(OPERATION, joint, ['name', 'parent', 'translation', 'rotation', 'scale']);
    if (typeof joint.name !== 'string' || joint.name === '' || names.has(joint.name))
      throw invalidArgument(
        OPERATION,
        `the name of joint ${listed}`,
        'text that no other joint has',
        joint.name,
      );
    names.add(joint.name);
  }
  for (const { name, parent } of joints) {
    if (typeof parent !== 'string')
      checkInteger(OPERATION, `the parent of "${name}"`, parent ?? -1, -1, joints.length - 1);
    else if (!names.has(parent)) throw unknownName(OPERATION, 'parent', parent, skeletonName, [...names]);
  }
  return joints.map(readRestPose);
}

function readRestPose(joint: JointInput): JointOptions {
  const { name, parent } = joint;
  const of = `of "${name}"`;
  const translation = readVector(
    OPERATION,
    `the translation ${of}`,
    joint.translation ?? [0, 0, 0],
    'vector3',
  );
  const rotation = readVector(OPERATION, `the rotation ${of}`, joint.rotation ?? [0, 0, 0, 1], 'quaternion');
  const scale = readVector(OPERATION, `the scale ${of}`, joint.scale ?? [1, 1, 1], 'vector3');
  if (Math.hypot(...Array.from(rotation)) === 0)
    throw invalidArgument(OPERATION, `the rotation ${of}`, 'a quaternion', rotation);
  return { name, parent, translation, rotation, scale };
}
