import type { Clip } from '../assets/clip.js';
import { REST_CLIP } from './layout.js';

/** The small ids by which one crowd's blend lists name clips. The GPU holds the tables of the clips that are sampled. */
export class ClipSlots {
  /** By id. Undefined for a free id and for `REST_CLIP`. */
  readonly clips: (Clip | undefined)[] = [undefined];
  /** Changes whenever `clips` does. */
  version = 0;
  private readonly holders: number[] = [0];
  private readonly idByClip = new Map<Clip, number>();
  private readonly freeIds: number[] = [];

  /** How many clips have ids. */
  get count(): number {
    return this.idByClip.size;
  }

  has(clip: Clip): boolean {
    return this.idByClip.has(clip);
  }

  /** The clip's id, which it keeps until each `acquire` has had its `release`. Check first that an id is free. */
  acquire(clip: Clip): number {
    let id = this.idByClip.get(clip);
    if (id === undefined) {
      id = this.freeIds.pop() ?? this.clips.length;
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
