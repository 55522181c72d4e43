import wgsl from '../../../shaders/modifiers/constraints/limit-angular-velocity.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkEach } from '../stack/check-values.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';

export interface LimitAngularVelocityOptions extends ModifierOptions {
  /** The joints to limit, with their descendants. Default: the whole skeleton. */
  joints?: readonly string[];
  /** The joints to leave out, with their descendants. Default none. */
  exclude?: readonly string[];
  /** Radians per second, of each joint relative to its parent. Default 2π. */
  speed?: number;
}

/**
 * Slows joints that rotate too fast, which hides a pop from an earlier modifier or from a cut between clips.
 * It passes the pose through unchanged after a spawn, a teleport, or a pose in which it was off. Its input is 'speed'.
 *
 * @example
 * limitAngularVelocity({ joints: ['RightUpperArm'], exclude: ['RightHand'], speed: 10 });
 */
export const limitAngularVelocity = /* @__PURE__ */ defineModifier<
  LimitAngularVelocityOptions,
  WithVectors<LimitAngularVelocityOptions>
>({
  kind: 'limitAngularVelocity',
  options: ['joints', 'exclude', 'speed'],
  setup(options, rig) {
    const { joints, exclude = [], speed = 2 * Math.PI } = options;
    const included = new Set(joints === undefined ? [-1] : rig.joints(joints));
    const excluded = new Set(exclude?.length === 0 ? [] : rig.joints(exclude, 'exclude'));
    const limited: number[] = [];
    rig.skeleton.parents.forEach((parent, joint) => {
      if (excluded.has(joint) || !(included.has(joint) || included.has(parent)))
        return void included.delete(joint);
      included.add(joint);
      limited.push(joint);
    });
    if (limited.length === 0) throw rig.error('`exclude` leaves no joint. Exclude fewer.');
    return {
      wgsl,
      writes: limited,
      rotationOnly: true,
      state: limited.length,
      inputs: { speed: rig.number('speed', speed, 0) },
      lists: { Limited: limited.map((joint) => ({ joint })) },
      checkInput: (name, values, operation) => checkEach(operation, name, values, 0),
    };
  },
});
