import { checkBoolean, checkChoice, checkOptions, invalidArgument } from '../common/check.js';

export const FACINGS = ['auto', 'joint', 'model'] as const;

/** The options that can be set for a whole crowd, and then for one clip. */
export interface ClipRootMotionOptions {
  /** Whether the character rotates about +Y with the joint. Default true. False also turns no clip to face ahead. */
  yaw?: boolean;
  /**
   * What counts as straight ahead in a clip that starts turned. 'joint': the way that the joint faces, so
   * the clip is turned to face the character's +Z. 'model': the model's +Z, as suits a strafe.
   * 'auto' (default): 'joint' if it starts over 75° off, unless the head looks ahead as in a strafe.
   */
  facing?: 'auto' | 'joint' | 'model';
}

/** Checks one clip's `rootMotion` option, and copies it. */
export function copyRootMotion(
  caller: string,
  options: false | ClipRootMotionOptions,
): false | ClipRootMotionOptions {
  if (options === false) return false;
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw invalidArgument(caller, 'rootMotion', 'true, false or { facing, yaw }', options);
  const operation = `${caller}: rootMotion`;
  checkOptions(operation, options, ['yaw', 'facing']);
  const { yaw, facing } = options;
  if (yaw !== undefined) checkBoolean(operation, 'yaw', yaw);
  if (facing !== undefined) checkChoice(operation, 'facing', facing, FACINGS);
  return { yaw, facing };
}
