import { mat4d } from 'wgpu-matrix';
import { checkBoolean, checkOptions } from '../common/check.js';
import type { Crowd } from '../crowd/index.js';

export interface FollowOptions {
  /**
   * Follow the joint as IK and springs leave it. That pose comes back from the GPU, so it is a few frames old,
   * though the character's own position is not. Default false: this frame's pose, before modifiers.
   */
  afterModifiers?: boolean;
}

/** Where one character's joint is, for an object that follows it. */
export class JointTracker {
  private readonly afterModifiers: boolean;
  private readonly matrix = new Float64Array(16);
  private lastRead: Float32Array | undefined;
  private isReading = false;

  constructor(
    private readonly crowd: Crowd,
    private readonly id: number,
    private readonly joint: string,
    options: FollowOptions,
  ) {
    checkOptions('follow', options, ['afterModifiers']);
    const { afterModifiers = false } = options;
    checkBoolean('follow', 'afterModifiers', afterModifiers);
    this.afterModifiers = afterModifiers;
    crowd.slotOf(id, 'follow');
    crowd.character.skeleton.joint(joint, 'follow');
  }

  /** Column-major, in the crowd's space. Undefined once the character is gone. */
  read(): ArrayLike<number> | undefined {
    const { crowd, id, matrix } = this;
    if (crowd.drawing.isDestroyed || !crowd.has(id)) return undefined;
    if (this.afterModifiers) this.askGpu();
    crowd.jointMatrix(id, this.joint, matrix);
    const model = this.lastRead && crowd.jointMatrix(id, this.joint, [], 'model');
    if (!this.lastRead || !model || mat4d.determinant(model) === 0) return matrix;
    // What is left is the character's own placement, even if another carries it.
    mat4d.multiply(matrix, mat4d.inverse(model), matrix);
    return mat4d.multiply(matrix, this.lastRead, matrix);
  }

  private askGpu(): void {
    if (this.isReading) return;
    this.isReading = true;
    // After the host's frame, which has then posed. A read fails only if the character or the device has gone.
    void Promise.resolve()
      .then(() => this.crowd.readJoints(this.id, { space: 'model', joints: [this.joint] }))
      .then(
        (matrix) => (this.lastRead = matrix),
        () => (this.lastRead = undefined),
      )
      .finally(() => (this.isReading = false));
  }
}
