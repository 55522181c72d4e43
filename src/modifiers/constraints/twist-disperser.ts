import wgsl from '../../../shaders/modifiers/constraints/twist-disperser.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { checkChoice } from '../../common/check.js';
import { vec3d } from '../../common/math/index.js';
import { namedShares, type JointShares } from '../joint-shares.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';

export interface TwistDisperserOptions extends ModifierOptions {
  /** The joint whose twist is spread, such as a hand. It keeps its position and its rotation in model space. */
  source: string;
  /**
   * The joints that share the twist: ancestors of the source, or twist bones that branch off them. By name, each
   * number is the fraction of the twist that the joint ends up with, such as 0.5.
   */
  joints: JointShares;
  /** For a list of joints: 'even', the default, in equal steps, or 'length', by how far along each joint lies. */
  spread?: 'even' | 'length';
}

/**
 * Spreads a joint's twist over the bones that lead to it, so that a wrist does not pinch. The twist is measured
 * from rest, about the bone before the source, and wraps at ±π.
 *
 * @example
 * twistDisperser({ source: 'LeftHand', joints: ['LeftForeArmTwist1', 'LeftForeArmTwist2'] });
 */
export const twistDisperser = /* @__PURE__ */ defineModifier<
  TwistDisperserOptions,
  WithVectors<TwistDisperserOptions>
>({
  kind: 'twistDisperser',
  options: ['source', 'joints', 'spread'],
  setup(options, rig) {
    const { parents } = rig.skeleton;
    const source = rig.joint(options.source, 'source');
    const spread = checkChoice(rig.operation, 'spread', options.spread ?? 'even', ['even', 'length']);
    const shares = namedShares(rig, 'joints', options.joints, -Infinity);
    const forks = shares.map(({ joint }) => {
      let fork = joint;
      while (fork >= 0 && !rig.isWithin(fork, source)) fork = parents[fork];
      if (fork >= 0 && fork !== source) return fork;
      throw rig.error(
        `${rig.quote(joint)} is not on the way to ${rig.quote(source)}. Name joints before the source.`,
      );
    });
    const path = rig.chain(Math.min(...forks), source);
    const points = path.map((joint) => rig.restPosition(joint));
    const line = vec3d.subtract(points[points.length - 1], points[0]);
    const lengthSquared = vec3d.lengthSq(line);
    if (lengthSquared === 0)
      throw rig.error(
        `${rig.quote(source)} lies on ${rig.quote(path[0])}, so there is no axis. Name a joint before that.`,
      );
    const boneLine = (index: number): Float64Array => {
      const bone = vec3d.subtract(points[index + 1], points[index]);
      return vec3d.lengthSq(bone) > lengthSquared * 1e-10 ? bone : line;
    };

    const located = shares.map(({ joint, share }, i) => {
      const index = path.indexOf(forks[i]);
      const isOnPath = forks[i] === joint;
      const middle = isOnPath ? vec3d.lerp(points[index], points[index + 1], 0.5) : rig.restPosition(joint);
      const along = vec3d.dot(vec3d.subtract(middle, points[0]), line) / lengthSquared;
      const axis = rig.toJointAxis(parents[joint], boneLine(index));
      return { joint, next: isOnPath ? path[index + 1] : -1, axis, share, along };
    });
    if (Array.isArray(options.joints)) {
      [...located]
        .sort((a, b) => a.along - b.along)
        .forEach(
          (each, rank) => (each.share = spread === 'even' ? (rank + 1) / (located.length + 1) : each.along),
        );
    }
    // A twist bone beside the chain inherits the twist of the joints above it, so it adds only the difference.
    const inherited = (joint: number): number => {
      const above = located.find((each) => each.joint === parents[joint]);
      return path.includes(joint) ? 0 : (above?.share ?? inherited(parents[joint]));
    };
    const twisters = located.map(({ joint, next, axis, share }) => ({
      joint,
      next,
      axis,
      share: share - inherited(joint),
    }));
    return {
      wgsl,
      writes: twisters.flatMap(({ joint, next }) => [joint, next]),
      rotationOnly: true,
      settings: { source, axis: rig.toJointAxis(parents[source], boneLine(path.length - 2)) },
      lists: { Twister: twisters },
    };
  },
});
