import { mat4d, type Mat4d } from 'wgpu-matrix';
import type { Show } from './show.js';

/** With more joints than this, asking the CPU for each in every frame would cost more than the lag is worth. */
const MAX_CPU_JOINTS = 256;

/**
 * The first character's joints in world space, in step with the picture. The GPU knows them after modifiers but
 * answers some frames late, so only the modifiers' effect is taken from it, and laid over the CPU's present pose.
 */
export class JointFeed {
  /** Per joint: from its space before the modifiers to its space after. */
  private effects: Mat4d[] | undefined;
  private isReading = false;
  private before: Mat4d[] = [];

  constructor(readonly show: Show) {}

  /** Empty until a rig that is too large for the CPU has been read once. */
  joints(): Mat4d[] {
    const { crowd, ids } = this.show;
    const { names } = crowd.character.skeleton;
    if (names.length > MAX_CPU_JOINTS) return this.effects ?? [];
    this.before = names.map((name) => crowd.jointMatrix(ids[0], name, new Float64Array(16)));
    return this.before.map((matrix, joint) =>
      this.effects ? mat4d.multiply(matrix, this.effects[joint]) : matrix,
    );
  }

  /** Call it once the frame for which `joints` was called has been posed. */
  refresh(): void {
    const {
      before,
      show: { crowd, ids, setup },
    } = this;
    const hasModifiers = setup.hasTargets || setup.cast.subject.modifiers.length > 0;
    if (this.isReading || (before.length > 0 && !hasModifiers)) return;
    this.isReading = true;
    crowd
      .readJoints(ids[0])
      .then((after) => {
        this.effects = crowd.character.skeleton.names.map((_, joint) =>
          mat4d.multiply(mat4d.inverse(before[joint] ?? mat4d.identity()), after.subarray(joint * 16)),
        );
      })
      // The crowd was replaced, or the device lost, before the answer came.
      .catch(() => (this.effects = undefined))
      .finally(() => (this.isReading = false));
  }
}
