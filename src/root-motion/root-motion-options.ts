import type { Skeleton } from '../assets/skeleton.js';
import { checkBoolean, checkChoice, checkOptions, invalidArgument } from '../common/check.js';

export interface RootMotionOptions {
  /** The joint that carries the root motion. Default: for each clip, the topmost joint that travels. */
  joint?: string;
  /** The model-space axes along which the character moves. The rest stays in the pose. Default 'xz'. */
  axes?: 'xz' | 'xyz' | 'x' | 'y' | 'z' | 'xy' | 'yz' | '';
  /** Whether the character rotates about +Y with the joint. Default true. */
  yaw?: boolean;
  /**
   * What counts as straight ahead in a clip that starts turned. 'joint': the way that the joint faces, so
   * the clip is turned to face the character's +Z. 'model': the model's +Z, as suits a strafe.
   * 'auto' (default): 'joint' if it starts over 75° off, and else 'model'.
   */
  facing?: 'auto' | 'joint' | 'model';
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
    facing: checkChoice(OPERATION, 'facing', facing, ['auto', 'joint', 'model']),
    apply: checkBoolean(OPERATION, 'apply', apply),
  };
}
