// In: a mesh whose file has no bones, such as a hat, and a joint of the body. Out: the mesh, fixed to that joint.
import { SharedBinds } from '../assets/binding/shared-binds.js';
import { decompose, product, scaling } from '../assets/binding/transforms.js';
import type { Character } from '../assets/character.js';
import type { Mesh } from '../assets/mesh.js';
import { matrixAt, modelMatrices } from '../assets/pose.js';
import type { Skeleton } from '../assets/skeleton.js';
import { cached } from '../common/cached.js';
import { checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { mat4d, quatd } from '../common/math/index.js';
import { readVector } from '../common/vectors.js';
import { OPERATION, type ItemOffset } from './wardrobe-options.js';

export class RigidItems {
  private readonly sharedBinds = new SharedBinds();
  private readonly restMatrices = new Map<Skeleton, ReturnType<typeof modelMatrices>>();

  constructor(private readonly body: Character) {
    for (const skin of new Set(body.meshes.map((mesh) => mesh.skin))) this.sharedBinds.add(skin);
  }

  /** Checks an item's options, and returns a function that fixes one of its meshes, in its rest pose. */
  fixer(what: string, jointName: string, offset: ItemOffset = {}): (mesh: Mesh) => Mesh {
    const { skeleton } = this.body;
    const joint = skeleton.joint(jointName, OPERATION);
    // The item keeps its own size on a rig that is scaled, as an attachment does with `keepScale`.
    const unscale = decompose(this.restOf(skeleton, joint)).scale.map((factor) => 1 / factor);
    if (!unscale.every(Number.isFinite))
      throw invalidArgument(OPERATION, `${what}.joint`, 'a joint whose scale at rest is not 0', jointName);
    const toJoint = product(mat4d.scale(mat4d.identity(), unscale), offsetMatrix(`${what}.offset`, offset));
    return (mesh) => {
      const binds = Array.from(mesh.skin.joints, (own, entry) => ({
        joint,
        inverseBind: product(
          toJoint,
          this.restOf(mesh.skeleton, own),
          matrixAt(mesh.skin.inverseBinds, entry),
        ),
      }));
      return this.sharedBinds.share({ ...mesh, skeleton, morphTargets: [] }, binds);
    };
  }

  /** In model space. */
  private restOf(skeleton: Skeleton, joint: number): Float64Array {
    const matrices = cached(this.restMatrices, skeleton, () =>
      modelMatrices(skeleton.parents, skeleton.rest),
    );
    return product(matrixAt(matrices, joint));
  }
}

function offsetMatrix(what: string, offset: ItemOffset): Float64Array {
  checkOptions(OPERATION, offset, ['position', 'rotation', 'scale']);
  const { position = [0, 0, 0], rotation = [0, 0, 0, 1], scale = 1 } = offset;
  const quaternion = Float64Array.from(readVector(OPERATION, `${what}.rotation`, rotation, 'quaternion'));
  if (quaternion.every((value) => value === 0))
    throw invalidArgument(OPERATION, `${what}.rotation`, 'a quaternion that is not zero', quaternion);
  if (checkNumber(OPERATION, `${what}.scale`, scale) <= 0)
    throw invalidArgument(OPERATION, `${what}.scale`, 'above 0', scale);
  const matrix = product(mat4d.fromQuat(quatd.normalize(quaternion)), scaling(scale));
  matrix.set(readVector(OPERATION, `${what}.position`, position, 'vector3'), 12);
  return matrix;
}
