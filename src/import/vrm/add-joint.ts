import type { JointOptions } from '../../assets/create-skeleton.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { Rig } from '../gltf/rig.js';

/** Adds a joint that the file lacks, under the wanted name or the nearest free name. Returns that name. */
export function addJoint(rig: Rig, joint: JointOptions): string {
  const name = uniqueNames([...rig.joints.map((other) => other.name), joint.name]).at(-1)!;
  rig.joints.push({ ...joint, name });
  return name;
}
