// The clip tables that one crowd holds on the GPU, and the directory through which its shaders find them.
import type { ClipSlots } from '../../blend-list/clip-slots.js';
import type { CharacterShape } from '../../bake/rig/character-shape.js';
import { copyMotion, includeMotion, type ClipMotion } from '../../bake/clips/clip-motion.js';
import type { ClipStore, ClipStores, StoreUser } from './clip-store.js';
import { ClipTables, restTable } from '../../bake/clips/clip-tables.js';
import type { PackedClip } from '../../bake/clips/pack-clip.js';
import { SEGMENTED } from '../../bake/clips/table-layout.js';

/** A clip that has an id in the crowd. */
export interface ResidentClip {
  readonly tables: ClipTables;
  /** By segment: the tables that are on the GPU. */
  readonly held: Map<number, PackedClip>;
  /** Of all the tables that it has held. It never shrinks, so that an eviction does not change the rig. */
  motion?: ClipMotion;
}

export class ResidentClips {
  /** By clip id. */
  readonly clips: (ResidentClip | undefined)[] = [];
  store: ClipStore;
  /** Of all the clips. It is replaced when it changes. */
  motion: ClipMotion;
  /** Changes with the directory, except when the store moves its tables. */
  version = 0;
  /** Segments that are not on the GPU, over all clips. */
  missingCount = 0;
  readonly rest: PackedClip;
  private slotsVersion = -1;

  constructor(
    private readonly stores: ClipStores,
    private readonly shape: CharacterShape,
    private readonly user: StoreUser,
  ) {
    this.rest = restTable(shape);
    this.motion = this.rest;
    this.store = stores.shared.hasRoomFor(this.rest) ? stores.shared : stores.createSeparate();
    this.store.users.add(user);
    this.store.acquire(this.rest);
  }

  /** Follows the crowd's clip ids, and loads short clips that are already packed. Returns whether any clip lost its id. */
  follow(slots: ClipSlots): boolean {
    if (this.slotsVersion === slots.version) return false;
    let hasLostClip = false;
    let hasLostMotion = false;
    this.clips.forEach((old, id) => {
      if (!old || old.tables.clip === slots.clips[id]) return;
      for (const segment of old.held.keys()) this.unload(old, segment);
      this.missingCount -= old.tables.segmentCount;
      this.clips[id] = undefined;
      hasLostClip = true;
      hasLostMotion ||= old.motion !== undefined;
    });
    if (hasLostMotion) {
      this.motion = copyMotion(this.rest);
      for (const clip of this.clips) if (clip?.motion) includeMotion(this.motion, clip.motion);
    }
    slots.clips.forEach((clip, id) => {
      if (!clip || this.clips[id]) return;
      const tables = ClipTables.of('pose', this.shape, clip);
      const added = (this.clips[id] = { tables, held: new Map() });
      this.missingCount += tables.segmentCount;
      const table = tables.segmentCount === 1 && tables.isPacked(0) && tables.table('pose', 0);
      if (table && this.store.hasRoomFor(table)) this.hold(added, 0, table);
    });
    this.slotsVersion = slots.version;
    this.version++;
    return hasLostClip;
  }

  /** Puts a segment on the GPU, packing it if need be. Returns false if the crowd's other clips leave no room. */
  load(clip: ResidentClip, segment: number): boolean {
    const table = clip.tables.table('pose', segment);
    if (!this.store.hasRoomFor(table)) for (const user of this.store.users) user.releaseUnused();
    if (!this.store.hasRoomFor(table) && this.store.users.size > 1) this.moveToSeparateStore();
    if (!this.store.hasRoomFor(table)) return false;
    this.hold(clip, segment, table);
    return true;
  }

  unload(clip: ResidentClip, segment: number): void {
    this.store.release(clip.held.get(segment) as PackedClip);
    clip.held.delete(segment);
    this.missingCount++;
    this.version++;
  }

  /** See `SEGMENTED`. An earlier segment of the same clip, or else the rest pose, stands in for a missing one. */
  directory(): Uint32Array<ArrayBuffer> {
    const { clips, store } = this;
    const idCount = Math.max(clips.length, 1);
    const listWords = (clip: ResidentClip | undefined): number =>
      clip && clip.tables.segmentCount > 1 && clip.held.size > 0 ? 2 + 2 * clip.tables.segmentCount : 0;
    const words = new Uint32Array(clips.reduce((sum, clip) => sum + listWords(clip), idCount));
    const floats = new Float32Array(words.buffer);
    let at = idCount;
    for (let id = 0; id < idCount; id++) {
      const clip = clips[id];
      let table = clip?.held.get(0) ?? this.rest;
      words[id] = store.address(table);
      if (!clip || listWords(clip) === 0) continue;
      const { segmentCount, segments } = clip.tables;
      words[id] = at * 4 + SEGMENTED;
      words[at++] = segmentCount;
      floats.set(segments.borders, at);
      at += segments.borders.length;
      for (let segment = 0; segment < segmentCount; segment++)
        words[at++] = store.address((table = clip.held.get(segment) ?? table));
    }
    return words;
  }

  destroy(): void {
    for (const table of this.heldTables()) this.store.release(table);
    this.stores.leave(this.store, this.user);
  }

  private hold(clip: ResidentClip, segment: number, table: PackedClip): void {
    this.store.acquire(table);
    clip.held.set(segment, table);
    this.missingCount--;
    this.version++;
    includeMotion((clip.motion ??= copyMotion(table)), table);
    const motion = copyMotion(this.motion);
    if (includeMotion(motion, table)) this.motion = motion;
  }

  private heldTables(): PackedClip[] {
    return [this.rest, ...this.clips.flatMap((clip) => [...(clip?.held.values() ?? [])])];
  }

  private moveToSeparateStore(): void {
    this.destroy();
    this.store = this.stores.createSeparate();
    this.store.users.add(this.user);
    for (const table of this.heldTables()) this.store.acquire(table);
    this.version++;
  }
}
