import { mat4d, vec3d } from '../common/math/index.js';
import type { RagdollSetup } from './setup.js';

/**
 * Model space: the greatest distance between two vertices of a ragdoll, with its bones stretched into one line.
 * A fallen character's position is level with its lowest body, so a bounding sphere about it needs this radius. That is
 * more than its clips need if it is long and low, such as a fox.
 *
 * @param skinRadii See `CharacterShape`.
 */
export function ragdollSpan({ rig, model }: RagdollSetup, skinRadii: Float32Array): number {
  const { parents } = rig.skeleton;
  const root = model.bodies[0].joint;
  const isBelowRoot: boolean[] = [];
  for (const parent of parents) isBelowRoot.push(parent === root || (isBelowRoot[parent] ?? false));
  // By joint: the longest way from it to a vertex, through the children so far.
  const reach = Array.from(
    skinRadii,
    (radius, joint) => radius * Math.max(...mat4d.getScaling(rig.restMatrix(joint))),
  );
  let span = 2 * reach[root];
  for (let joint = parents.length - 1; joint > root; joint--) {
    if (!isBelowRoot[joint]) continue;
    const parent = parents[joint];
    const way = reach[joint] + vec3d.distance(rig.restPosition(joint), rig.restPosition(parent));
    span = Math.max(span, way + reach[parent]);
    reach[parent] = Math.max(reach[parent], way);
  }
  return span;
}
