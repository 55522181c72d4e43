import { checkBoolean, checkOptions } from '../common/check.js';
import { mat4d } from '../common/math/index.js';
import type { Crowd } from '../index.js';
import { asOperation } from './as-operation.js';

export interface FollowOptions {
  /**
   * Follow the joint after modifiers such as IK and springs. That pose comes back from the GPU,
   * so it is a few frames old, though the character's own position is current.
   * Default false: this frame's pose, before modifiers.
   */
  afterModifiers?: boolean;
  /**
   * Draw the follower's meshes on the joint as the GPU has posed it in this frame, after modifiers. The follower's own
   * matrix stays the CPU's, and is what they are drawn with while no view sees the character. Default false.
   */
  gpuJoint?: boolean;
}

/** Where one character's joint is, for an object that follows it. */
export class JointTracker {
  readonly usesGpuJoint: boolean;
  private readonly afterModifiers: boolean;
  private readonly matrix = new Float64Array(16);
  private lastRead: Float32Array | undefined;
  private isReading = false;

  constructor(
    private readonly crowd: Crowd,
    readonly id: number,
    readonly joint: string,
    options: FollowOptions,
  ) {
    checkOptions('follow', options, ['afterModifiers', 'gpuJoint']);
    const { afterModifiers = false, gpuJoint = false } = options;
    checkBoolean('follow', 'afterModifiers', afterModifiers);
    this.afterModifiers = afterModifiers;
    this.usesGpuJoint = checkBoolean('follow', 'gpuJoint', gpuJoint);
    asOperation('follow', () => crowd.jointMatrix(id, joint, this.matrix));
    // From the next pose on, animation LOD leaves this joint alone.
    if (gpuJoint) crowd.drawing.joint(joint);
  }

  /** In the crowd's space, as of the last `read`. */
  get lastPosition(): number[] {
    return Array.from(this.matrix.subarray(12, 15));
  }

  /** Column-major, in the crowd's space. Undefined once the character is gone. */
  read(): ArrayLike<number> | undefined {
    const { crowd, id, matrix } = this;
    if (crowd.drawing.isDestroyed || !crowd.has(id)) return undefined;
    if (this.afterModifiers) this.startReadback();
    crowd.jointMatrix(id, this.joint, matrix);
    const model = this.lastRead && crowd.jointMatrix(id, this.joint, [], 'model');
    if (!this.lastRead || !model || mat4d.determinant(model) === 0) return matrix;
    // Taking out the joint's model matrix leaves the character's world transform, even if it is attached.
    mat4d.multiply(matrix, mat4d.inverse(model), matrix);
    return mat4d.multiply(matrix, this.lastRead, matrix);
  }

  private startReadback(): void {
    if (this.isReading) return;
    this.isReading = true;
    // Waits for the end of the renderer's frame, which poses. A read fails only if the character or the device has gone.
    void Promise.resolve()
      .then(() => this.crowd.readJoints(this.id, { space: 'model', joints: [this.joint] }))
      .then(
        (matrix) => (this.lastRead = matrix),
        () => (this.lastRead = undefined),
      )
      .finally(() => (this.isReading = false));
  }
}
