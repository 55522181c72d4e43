import type { Clip } from '../assets/clip.js';
import { PhalanxError } from '../common/errors.js';
import { MOST_CLIPS, REST_CLIP } from './layout.js';

/** The small ids by which one crowd's recipes name clips. The GPU holds a table for each id in use. */
export class ClipSlots {
  /** By id. Undefined for a free id and for `REST_CLIP`. */
  readonly clips: (Clip | undefined)[] = [undefined];
  /** Changes whenever `clips` does. */
  version = 0;
  private readonly holders: number[] = [0];
  private readonly idByClip = new Map<Clip, number>();
  private readonly freeIds: number[] = [];

  /** The clip's id, which stays its own until every `acquire` is matched by a `release`. */
  acquire(clip: Clip): number {
    let id = this.idByClip.get(clip);
    if (id === undefined) {
      id = this.freeIds.pop() ?? this.clips.length;
      if (id >= MOST_CLIPS) {
        throw new PhalanxError(
          'limit-exceeded',
          `A crowd can use ${MOST_CLIPS - 1} clips at once. Remove some first.`,
        );
      }
      this.idByClip.set(clip, id);
      this.clips[id] = clip;
      this.holders[id] = 0;
      this.version++;
    }
    this.holders[id]++;
    return id;
  }

  release(id: number): void {
    if (id === REST_CLIP || --this.holders[id] > 0) return;
    this.idByClip.delete(this.clips[id] as Clip);
    this.clips[id] = undefined;
    this.freeIds.push(id);
    this.version++;
  }
}
