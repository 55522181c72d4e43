// Finds the reasons why a mesh of another skeleton would not move with the body, or would not fit it.
import { PhalanxError } from '../../common/errors.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import type { Mesh } from '../mesh.js';
import { matrixAt } from '../pose.js';
import { findRenamedBones, listNames } from './match-joints.js';
import type { RigFit } from './rig-fit.js';
import { product } from './transforms.js';

/** A vertex this many times the rig's size from its joint means that the mesh has other units. */
const MAX_REACH = 10;

/**
 * Throws if nothing ties the mesh to the body. Otherwise returns warnings.
 *
 * @param weighted The joints of its own skeleton that move its vertices.
 */
export function checkGarment(
  operation: string,
  mesh: Mesh,
  weighted: readonly number[],
  fit: RigFit,
): string[] {
  const { skeleton } = mesh;
  const body = fit.to.skeleton;
  const list = (joints: readonly number[]): string => listNames(joints.map((joint) => skeleton.names[joint]));
  const subject = `Mesh "${mesh.name}" of ${skeleton.name}`;
  const extra = weighted.filter((joint) => fit.matches[joint] < 0);
  const loose = extra.filter((joint) => fit.isTop(joint));
  if (loose.length === weighted.length) {
    throw new PhalanxError(
      'invalid-argument',
      `${operation}: mesh "${mesh.name}" of ${skeleton.name} is bound to ${list(loose)}, and ${body.name} has no ` +
        `such joint, nor a bone above it. Skin it to the joints of ${body.name}, or parent it to one of them, as a wardrobe item's "joint" does.`,
    );
  }

  const warnings: string[] = [];
  if (loose.length > 0)
    warnings.push(`${subject} is partly bound to ${list(loose)}, which no bone of ${body.name} carries.`);
  const renamedBones = findRenamedBones(skeleton, body, fit.matches);
  const renamed = extra.filter((joint) => renamedBones.has(joint));
  if (renamed.length > 0) {
    warnings.push(
      `${subject} is bound to ${list(renamed)}, which ${body.name} has under other names, so the mesh will not bend ` +
        'there. Give the joints the same names.',
    );
  }
  const stretched = fit.bones.filter((bone) => weighted.includes(bone.parent) && fit.isStretched(bone));
  if (stretched.length > 0) {
    warnings.push(
      `${subject} was made for other proportions than those of ${body.name}, and may not fit at ` +
        `${list(stretched.map(({ child }) => child))}.`,
    );
  }
  if (fit.bones.length === 0 && fit.size > 0 && reachOf(mesh, fit) > MAX_REACH * fit.size)
    warnings.push(
      `${subject} is far larger than ${body.name}, and has too few joints to tell its units. Export it in metres.`,
    );
  return warnings;
}

/** The greatest distance of a vertex from its heaviest joint, in model space. */
function reachOf({ positions, joints, skin }: Mesh, fit: RigFit): number {
  const toOffset = Array.from(skin.joints, (joint, entry) =>
    product(
      mat4d.copy(matrixAt(fit.from.matrices, joint)).fill(0, 12, 15),
      matrixAt(skin.inverseBinds, entry),
    ),
  );
  let reach = 0;
  for (let vertex = 0; vertex * 3 < positions.length; vertex++) {
    const position = positions.subarray(vertex * 3, vertex * 3 + 3);
    reach = Math.max(reach, vec3d.length(vec3d.transformMat4(position, toOffset[joints[vertex * 4]])));
  }
  return reach;
}
