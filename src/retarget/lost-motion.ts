import type { Clip } from '../assets/clip.js';
import type { MorphMatches } from './morph-tracks.js';
import { possiblePalms } from './palm.js';
import type { RetargetPlan } from './plan.js';
import type { Rig } from './rig.js';
import { isConstant } from './timeline.js';

const MAX_LISTED = 6;
/** If the target lacks one of these bones, the bone's rotation still shows in its children. */
const FOLDED = /^(Root|(Upper)?Chest|Neck|.*Shoulder)$/;

/** For humanoids: a warning for each joint that may hold a part of a wrist's bend, and that `plan` does not read. */
export function describeLostWrists(source: Rig, clips: readonly Clip[], plan: RetargetPlan): string[] {
  const { name, names, parents } = source.skeleton;
  const boneOf = (joint: number): string => [...source.bones].find(([, own]) => own === joint)![0];
  return possiblePalms(source, clips)
    .filter((joint) => !plan.kept.some((kept) => kept.source === joint))
    .map(
      (joint) =>
        `The source, ${name}: "${names[joint]}" rotates but plays no bone, so that motion is left out. ` +
        `If it moves the whole hand, name it as boneMap.source.${boneOf(parents[joint])}.`,
    );
}

/** A warning for each kind of motion in `clips` for which the target has no joint or morph. */
export function describeLostMotion(
  source: Rig,
  target: Rig,
  clips: readonly Clip[],
  morphMatches: MorphMatches,
): string[] {
  if (source.clips.length === 0) return [`${source.skeleton.name} has no clips.`];
  const boneOf = new Map([...source.bones].map(([bone, joint]) => [joint, bone]));
  const [bones, morphs] = [new Set<string>(), new Set<string>()];
  for (const track of clips.flatMap(({ tracks }) => tracks)) {
    if (track.path === 'morph') {
      const isShown = morphMatches[track.target].some(
        (match) => typeof match === 'number' || match.bindings.length > 0,
      );
      if (!isShown && !isConstant(track, 0, [0])) morphs.add(source.skeleton.morphs[track.target].name);
      continue;
    }
    const bone = boneOf.get(track.target);
    if (bone === undefined || target.bones.has(bone) || bones.has(bone) || FOLDED.test(bone)) continue;
    if (!isConstant(track, 1e-4)) bones.add(bone);
  }
  return Object.entries({ joint: [...bones], 'morph or expression': [...morphs] }).flatMap(
    ([kind, names]) => {
      const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
      const listed = names.slice(0, MAX_LISTED).join(', ') + more;
      return names.length > 0
        ? `${target.skeleton.name} has no ${kind} for ${listed}: that motion is left out.`
        : [];
    },
  );
}
