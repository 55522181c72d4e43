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
    asOperation('follow', () => crowd.jointMatrix(id, joint));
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
