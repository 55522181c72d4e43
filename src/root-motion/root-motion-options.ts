import type { Skeleton } from '../assets/skeleton.js';
import { checkBoolean, checkChoice, checkOptions, invalidArgument } from '../common/check.js';
import { FACINGS, type ClipRootMotionOptions } from './clip-options.js';

export interface RootMotionOptions extends ClipRootMotionOptions {
  /** The joint that carries the root motion. Default: for each clip, the topmost joint that travels. */
  joint?: string;
  /** The model-space axes along which the character moves. The rest stays in the pose. Default 'xz'. */
  axes?: 'xz' | 'xyz' | 'x' | 'y' | 'z' | 'xy' | 'yz' | '';
  /** False leaves characters where they are, for the game to move by `takeRootMotion`. Default true. */
  apply?: boolean;
}

export interface RootMotionSettings {
  /** -1 to detect it. */
  readonly joint: number;
  readonly axes: string;
  readonly yaw: boolean;
  readonly facing: NonNullable<RootMotionOptions['facing']>;
  readonly apply: boolean;
}

const OPERATION = 'createCrowd: rootMotion';

export function rootMotionSettings(skeleton: Skeleton, given: true | RootMotionOptions): RootMotionSettings {
  const options = given === true ? {} : given;
  checkOptions(OPERATION, options, ['joint', 'axes', 'yaw', 'facing', 'apply']);
  const { joint, axes = 'xz', yaw = true, facing = 'auto', apply = true } = options;
  if (typeof axes !== 'string' || !/^x?y?z?$/.test(axes))
    throw invalidArgument(OPERATION, 'axes', "some of 'xyz', in that order", axes);
  return {
    joint: joint === undefined ? -1 : skeleton.joint(joint, OPERATION),
    axes,
    yaw: checkBoolean(OPERATION, 'yaw', yaw),
    facing: checkChoice(OPERATION, 'facing', facing, FACINGS),
    apply: checkBoolean(OPERATION, 'apply', apply),
  };
}
