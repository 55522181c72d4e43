// In: a mesh node and its skin's clusters. Out: its Skin, and the matrix that takes its points into that skin's space.
//
// A skinned mesh is moved to where it was bound, in model space. Meshes that were bound in one pose then have the same
// inverse bind matrices, whatever their nodes' transforms were, and share their skinning matrices on the GPU.
import type { Skin } from '../../assets/mesh.js';
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { mat4d } from '../../common/math/index.js';
import { quote, type LoadJob } from '../load-job.js';
import type { FBXNode } from './babylon.js';
import { append } from './document.js';
import { geometricMatrix } from './node-motion.js';
import { arrayOf } from './records.js';
import type { Rig } from './rig.js';
import type { SceneNode } from './scene.js';
import type { Settings } from './settings.js';
import type { SkinWeights } from './skin-weights.js';

export interface Binding {
  readonly skin: Skin;
  /** From the file's points to the mesh's positions. */
  readonly pointMatrix: Float64Array;
  /** Whether the file's points are a mirror image at rest, so that the winding must be reversed. */
  readonly isMirrored: boolean;
}

/** Inverse bind matrices that differ by less than this part differ only by an exporter's rounding. */
const SAME_POSE = 2e-5;
/** To compare with more of a joint's bind poses would take time that grows with the square of the meshes. */
const MAX_POSES_COMPARED = 8;

export class Binder {
  private readonly restMatrices: ReturnType<typeof modelMatrices>;
  /** From the file's world to model space. */
  private readonly worldMatrix: Float64Array;
  private readonly inverseBindsByJoint = new Map<number, Float64Array[]>();

  constructor(
    private readonly job: LoadJob,
    private readonly rig: Rig,
    private readonly skeleton: Skeleton,
    { rotation, metres, handedness }: Settings,
  ) {
    this.restMatrices = modelMatrices(skeleton.parents, skeleton.rest);
    this.worldMatrix = mat4d.uniformScale(mat4d.fromQuat(rotation), metres * handedness);
  }

  async bind(mesh: SceneNode, weights: SkinWeights | undefined): Promise<Binding> {
    const geometric = geometricMatrix(mesh);
    if (!weights) {
      const skin = {
        joints: Uint32Array.of(this.jointOf(mesh)),
        inverseBinds: new Float32Array(mat4d.identity()),
      };
      const pointMatrix = this.inJointSpace(mesh, geometric);
      return { skin, pointMatrix, isMirrored: this.isMirrored(skin, 0, pointMatrix) };
    }

    // A cluster's Transform goes from the mesh's node to the bone, and its TransformLink from there to the world.
    const { clusters, influences } = weights;
    const firstEntry = influences.joints[0] ?? 0;
    const { record: first } = clusters[firstEntry].record ? clusters[firstEntry] : clusters[0];
    const bound = [
      this.worldMatrix,
      matrixOf(first, 'TransformLink'),
      matrixOf(first, 'Transform'),
      geometric,
    ].reduce((product, matrix) => mat4d.multiply(product, matrix));
    const pointMatrix = mat4d.inverse(bound).every(Number.isFinite) ? bound : this.worldMatrix;
    const toNode = mat4d.multiply(geometric, mat4d.inverse(pointMatrix));
    const skin = {
      joints: new Uint32Array(clusters.length),
      inverseBinds: new Float32Array(clusters.length * 16),
    };
    await this.job.inRanges(clusters.length, 64, (start, end) => {
      for (let entry = start; entry < end; entry++) {
        const { node, record } = clusters[entry];
        const inverseBind = this.inJointSpace(node, mat4d.multiply(matrixOf(record, 'Transform'), toNode));
        skin.joints[entry] = this.jointOf(node);
        skin.inverseBinds.set(this.share(skin.joints[entry], inverseBind), entry * 16);
      }
    });
    if (!skin.inverseBinds.every(Number.isFinite))
      throw this.job.damaged(`the bind pose of mesh ${quote(mesh.object.name)} is not finite`);
    return { skin, pointMatrix, isMirrored: this.isMirrored(skin, firstEntry, pointMatrix) };
  }

  private jointOf(node: SceneNode): number {
    return this.skeleton.joint(this.rig.nodes.get(node)!.scaledJoint);
  }

  /** Changes a matrix into a node's space to one into its joint's. */
  private inJointSpace(node: SceneNode, matrix: Float64Array): Float64Array {
    return mat4d.multiply(mat4d.uniformScale(mat4d.identity(), this.rig.nodes.get(node)!.metres), matrix);
  }

  /** An earlier mesh's matrix, if it is the same but for rounding. */
  private share(joint: number, inverseBind: Float64Array): Float64Array {
    const tolerance = SAME_POSE * Math.max(...mat4d.getScaling(inverseBind));
    const same = this.inverseBindsByJoint
      .get(joint)
      ?.slice(0, MAX_POSES_COMPARED)
      .find((other) => other.every((value, i) => Math.abs(value - inverseBind[i]) <= tolerance));
    if (!same) append(this.inverseBindsByJoint, joint, inverseBind);
    return same ?? inverseBind;
  }

  private isMirrored({ joints, inverseBinds }: Skin, entry: number, pointMatrix: Float64Array): boolean {
    const matrices = [matrixAt(this.restMatrices, joints[entry]), matrixAt(inverseBinds, entry), pointMatrix];
    return matrices.filter((matrix) => mat4d.determinant(matrix) < 0).length % 2 === 1;
  }
}

function matrixOf(cluster: FBXNode | undefined, name: string): Float64Array {
  const numbers = arrayOf(cluster, name);
  return numbers.length === 16 ? Float64Array.from(numbers) : mat4d.identity();
}
