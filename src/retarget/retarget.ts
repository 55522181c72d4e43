import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import type { Clip } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { invalidArgument } from '../common/check.js';
import { loadCode } from '../common/load-code.js';
import { skeletonOf } from './arguments.js';
import type { BoneMap, BoneReport } from './bone-map.js';
import { readOptions, type RetargetOptions } from './retarget-options.js';

export interface RetargetReport {
  readonly source: BoneReport;
  readonly target: BoneReport;
  /** Target units per source unit, by which the hips' motion and all travel were multiplied. */
  readonly scale: number;
  /** Target joints that play no bone, and kept the tracks of the source's joint of the same name and parent. */
  readonly keptJoints: readonly string[];
  /** Target joints that were made to follow a bone which is not their parent, such as feet that are IK targets. */
  readonly followingJoints: readonly string[];
  /** What had to be guessed, and motion that was left out. */
  readonly warnings: readonly string[];
}

export interface RetargetResult {
  /** On the target's skeleton, under the source's names. Add them with `target.clips.add(prefix, clips)`. */
  readonly clips: ClipLibrary;
  readonly boneMap: BoneMap;
  readonly report: RetargetReport;
}

const OPERATION = 'retarget';

/**
 * Makes one character's clips play on another, whatever their joint names, bone axes, rest poses, units, up axes
 * and facings. Limbs point as the source's do, the feet meet the ground, and travel is scaled to the legs.
 * Events, markers and morph tracks carry over. Neither character is changed, and the work is done in slices
 * that leave the page responsive.
 *
 * Rejects with code 'not-humanoid', listing the missing bones, if either skeleton does not fit the profile.
 *
 * @example
 * const { clips } = await retarget(await loadCharacter('walk.bvh'), knight, { pinFeet: true });
 * knight.clips.add('mocap', clips);
 */
export async function retarget(
  source: Character | ClipLibrary,
  target: Character | Skeleton,
  options: RetargetOptions = {},
): Promise<RetargetResult> {
  const library = source instanceof ClipLibrary ? source : source?.clips;
  if (!(library instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'the source', 'a character or a clip library', source);
  const skeleton = skeletonOf(OPERATION, 'the target', target);
  const { names, ...settings } = readOptions(OPERATION, options, library);
  const chosen = names.map((name): Clip => ({ ...library.get(name, OPERATION), name }));
  const { runRetarget } = await loadCode(OPERATION, import('./run-retarget.js'));
  return runRetarget({ source, target, library, skeleton, chosen, ...settings });
}
