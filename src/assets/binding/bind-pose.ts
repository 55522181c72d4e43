import { mat4d, vec3d } from '../../common/math/index.js';
import type { Skin } from '../mesh.js';
import { localMatrix, matrixAt } from '../pose.js';
import type { Skeleton } from '../skeleton.js';
import type { PosedSkeleton } from './rig-fit.js';

/** Relative. An inverse bind that puts a joint further than this from its rest offset is not believed. */
const MAX_OFFSET_ERROR = 0.05;

/** The pose in which the skins were bound. A joint that no skin binds along with its parent is at rest. */
export function inBindPose(skeleton: Skeleton, skins: readonly Skin[]): PosedSkeleton {
  const { parents, rest } = skeleton;
  const locals = new Map<number, Float64Array>();
  for (const { joints, inverseBinds } of new Set(skins)) {
    const byJoint = new Map(Array.from(joints, (joint, entry) => [joint, matrixAt(inverseBinds, entry)]));
    for (const [joint, inverseBind] of byJoint) {
      const above = byJoint.get(parents[joint]);
      if (!above || locals.has(joint)) continue;
      const local = mat4d.multiply(above, mat4d.inverse(inverseBind));
      const offset = rest.translations.subarray(joint * 3, joint * 3 + 3);
      if (vec3d.distance(mat4d.getTranslation(local), offset) <= MAX_OFFSET_ERROR * vec3d.length(offset))
        locals.set(joint, local);
    }
  }
  const matrices = new Float64Array(parents.length * 16);
  parents.forEach((parent, joint) => {
    const local = locals.get(joint) ?? localMatrix(rest, joint, mat4d.create());
    matrices.set(parent < 0 ? local : mat4d.multiply(matrixAt(matrices, parent), local), joint * 16);
  });
  return { skeleton, matrices };
}
