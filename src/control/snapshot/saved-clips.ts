// The libraries and the clips that a snapshot's characters play from.
import { PhalanxError } from '../../common/errors.js';
import { BASE_SET, type ClipBank } from '../clips/clip-bank.js';
import type { PlayedClips } from '../clips/played-clips.js';
import { toClipRequest, type QueueOptions } from '../commands/play-options.js';
import { libraryFingerprint, type Description } from './format.js';

/** A clip as the description lists it, without its set. */
export type NamedClip = Omit<Description['clips'][number], 'clipSet'>;

/** Lists the clips that commands have made characters play, as they are found. */
export class ClipList {
  readonly clips: Description['clips'] = [];
  /** By set, then by request. */
  private readonly indices: number[][] = [];

  /** @param describe Gives undefined for the rest pose. */
  constructor(private readonly describe: (request: number) => NamedClip | undefined) {}

  /** -1 for the rest pose. */
  indexOf(clipSet: number, request: number): number {
    const indices = (this.indices[clipSet] ??= []);
    if (indices[request] === undefined) {
      const clip = this.describe(request);
      indices[request] = clip ? this.clips.push({ ...clip, clipSet }) - 1 : -1;
    }
    return indices[request];
  }
}

export function describeRequest(bank: ClipBank, index: number): NamedClip | undefined {
  const request = bank.requests[index];
  // A clip that its library has lost is answered by the rest pose.
  if (!request || !bank.hasClip(request.name)) return undefined;
  const { name, loop, section, velocity, rootMotion = true, reference } = request;
  return { name, options: { loop, section, velocity, rootMotion }, reference };
}

/** -1 stands for the crowd's own library, and for an index that is free. */
export function describeClipSets(bank: ClipBank): number[] {
  return bank.sets.map((set, index) => (set && index !== BASE_SET ? libraryFingerprint(set.library) : -1));
}

/** For each of the snapshot's clip sets, the crowd's set with the same clips. Undefined if it holds none. */
export function findClipSets(bank: ClipBank, saved: readonly number[]): (number | undefined)[] {
  const own = saved.length > 1 ? describeClipSets(bank) : [];
  return saved.map((fingerprint, index) => {
    if (index === BASE_SET) return BASE_SET;
    const found = own[index] === fingerprint ? index : own.indexOf(fingerprint);
    return found > BASE_SET && fingerprint >= 0 ? found : undefined;
  });
}

/**
 * Makes the snapshot's clips ready to play, or throws. Gives the crowd's request for each. If `adapts`, a clip that
 * cannot be played gives its name instead; a clip past a limit is refused all the same.
 */
export function requireClips(
  played: PlayedClips,
  bank: ClipBank,
  { clips }: Description,
  sets: readonly (number | undefined)[],
  adapts: boolean,
): (number | string)[] {
  bank.beginCall();
  return clips.map(({ name, options, reference, clipSet }) => {
    const set = bank.set(sets[clipSet] ?? BASE_SET);
    let request: number | undefined;
    try {
      request = played.indexOf({ ...toClipRequest('restore', name, options as QueueOptions), reference });
      bank.require(set, request, 'restore');
      return request;
    } catch (error) {
      if (!(error instanceof PhalanxError) || error.code === 'limit-exceeded') throw error;
      // After `setClips`, a character may be waiting in the rest pose for a clip that only another library has, or for
      // a section that its own version of the clip lacks.
      const isKnown = bank.hasClip(name);
      const isOwn = set.library.has(name) || bank.library.has(name);
      if (request !== undefined && isKnown && !(adapts && isOwn)) return request;
      if (adapts) return name;
      throw error;
    }
  });
}
