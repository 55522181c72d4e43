// In: a character and the files that lend it their clips. Out: one character that can play them all.
import { retarget, type BoneMap, type Character, type RetargetResult } from 'phalanx-gpu';
import { messageOf } from '../words.js';
import { bonesOf, plainName, type Asset } from './asset.js';

export interface Note {
  readonly level: 'error' | 'warning';
  /** The file, or whatever else it is about. */
  readonly about: string;
  readonly text: string;
}

export interface Motion {
  readonly asset: Asset;
  /** Its clips are named `prefix/clip`. Unique, and safe as a file's name. */
  readonly prefix: string;
  /** Undefined if it could not be retargeted. */
  readonly result?: RetargetResult;
}

export interface Cast {
  readonly subject: Asset;
  /** The subject, with a library of its own clips and the retargeted clips. */
  readonly character: Character;
  readonly motions: readonly Motion[];
  readonly pinFeet: boolean;
  readonly notes: readonly Note[];
}

export const warningsAbout = (about: string, texts: readonly string[]): Note[] =>
  texts.map((text) => ({ level: 'warning', about, text }));

export async function makeCast(
  subject: Asset,
  lenders: readonly Asset[],
  pinFeet: boolean,
  signal: AbortSignal,
): Promise<Cast> {
  const clips = subject.character.clips.clone();
  const notes = [subject, ...lenders].flatMap(({ name, character }) =>
    warningsAbout(name, character.warnings),
  );
  const prefixes = new Set(clips.names.map((name) => name.split('/')[0]));
  const motions: Motion[] = [];
  for (const asset of lenders) {
    let prefix = plainName(asset.name).split('.')[0].slice(0, 24) || 'motion';
    while (prefixes.has(prefix)) prefix += '_';
    prefixes.add(prefix);
    const about = `${asset.name} on ${subject.name}`;
    try {
      const boneMap = { source: asset.corrections, target: subject.corrections };
      const result = await retarget(asset.character, subject.character, { boneMap, pinFeet, signal });
      clips.add(prefix, result.clips);
      notes.push(...warningsAbout(about, result.report.warnings));
      motions.push({ asset, prefix, result });
    } catch (error) {
      signal.throwIfAborted();
      notes.unshift({ level: 'error', about, text: messageOf(error) });
      motions.push({ asset, prefix });
    }
  }
  return { subject, character: { ...subject.character, clips }, motions, pinFeet, notes };
}

/** Every bone of both skeletons. Without a motion, only the character's half is filled in. */
export function boneMapOf({ subject }: Cast, motion?: Motion): BoneMap {
  const source = motion ? bonesOf(motion.asset).bones : {};
  return { version: 1, profile: 'humanoid', source, target: bonesOf(subject).bones };
}
