// Decides which tables a crowd holds on the GPU, from its blend lists alone: a sample's table is loaded before the
// pose that reads it, however the character came to play it. While no table is missing, this costs nothing.
import { PhalanxError } from '../../common/errors.js';
import {
  ALIVE,
  clockStamp,
  decodeEntry,
  BLEND_LIST,
  secondsBetween,
  BLEND_ENTRY,
  ENTRY_KIND,
} from '../../blend-list/layout.js';
import type { PoseSource } from '../../blend-list/pose-source.js';
import type { CharacterShape } from '../../bake/rig/character-shape.js';
import type { GaitData } from '../crowd-data.js';
import type { ClipStores, StoreUser } from './clip-store.js';
import { ResidentClips, type ResidentClip } from './resident-clips.js';
import { forecastSegments, type Sample } from './segment-forecast.js';

/** Seconds. A segment that is due this soon is loaded early, one per pose, so that few fall due together. */
const LOOK_AHEAD = 2;
/** Seconds of crowd time between attempts to load what did not fit. */
const RETRY_INTERVAL = 0.25;
/** A forecast that is about to run out is renewed over this many poses, so that no pose reads every blend list. */
const RENEWAL_POSES = 32;

type Visitor = (clip: ResidentClip, segment: number, delay: number) => void;

export class ClipStreamer implements StoreUser {
  readonly resident: ResidentClips;
  /** Why some character's table is not on the GPU. */
  error: unknown;
  /** By clip and segment: the crowd time at which a missing table is first needed. */
  private readonly dueTimes = new Map<ResidentClip, Map<number, number>>();
  /** The crowd time until which `dueTimes` covers every blend list that has not changed. */
  private forecastUntil = -Infinity;
  /** While the forecast is being renewed: the next slot to read, and what `forecastUntil` will become. */
  private renewal: { slot: number; until: number } | undefined;
  private readonly sample: Sample = { time: 0, rate: 0, elapsed: 0, kind: 0 };

  constructor(
    private readonly stores: ClipStores,
    shape: CharacterShape,
    private readonly source: PoseSource,
    private readonly gaits: GaitData | undefined,
  ) {
    this.resident = new ResidentClips(stores, shape, this);
  }

  /** Loads the short clips that are already packed. */
  followClipIds(): void {
    // A new id appears only in blend lists that have changed. One that is used again may stand in any.
    if (this.resident.follow(this.source.clips)) this.forecastUntil = -Infinity;
  }

  /** Call before the blend lists' changes are uploaded. This may move the tables of every crowd. */
  update(): void {
    const { time, blendLists } = this.source;
    this.followClipIds();
    if (this.resident.missingCount === 0) {
      this.error = undefined;
      return;
    }
    // An overdue segment calls for a new forecast, since its character may have passed it or play something else.
    const isOverdue = this.listDue(time).length > 0;
    const mayFitNow = this.error !== undefined && blendLists.changedCount + blendLists.changedBelow > 0;
    if (time >= this.forecastUntil || isOverdue || mayFitNow) this.forecastAll();
    else {
      for (let slot = 0; slot < blendLists.changedBelow; slot++) this.forecast(slot);
      for (let i = 0; i < blendLists.changedCount; i++) this.forecast(blendLists.changedRows[i]);
      if (!this.error && time + LOOK_AHEAD >= this.forecastUntil) this.renewSome();
    }
    if (!this.error) this.visitGaits(this.noteDue);
    const needed = this.listDue(time);
    if (needed.length > 0) this.loadNeeded(needed);
    else if (!this.error) this.loadOneEarly();
  }

  releaseUnused(): void {
    const used = new Map<ResidentClip, Set<number>>();
    const noteUse: Visitor = (clip, segment, delay) => {
      if (delay === 0) used.set(clip, (used.get(clip) ?? new Set<number>()).add(segment));
    };
    for (let slot = 0; slot < this.source.slotCount; slot++) this.visitSamples(slot, noteUse, true);
    this.visitGaits(noteUse);
    for (const clip of this.resident.clips) {
      for (const segment of clip?.held.keys() ?? []) {
        if (!clip || used.get(clip)?.has(segment)) continue;
        this.resident.unload(clip, segment);
        this.forecastUntil = -Infinity;
      }
    }
  }

  private forecastAll(): void {
    this.dueTimes.clear();
    this.error = undefined;
    this.forecastUntil = Infinity;
    this.renewal = undefined;
    for (let slot = 0; slot < this.source.slotCount; slot++) this.forecast(slot);
  }

  private renewSome(): void {
    const { slotCount } = this.source;
    const renewal = (this.renewal ??= { slot: 0, until: Infinity });
    const end = Math.min(renewal.slot + Math.ceil(slotCount / RENEWAL_POSES), slotCount);
    while (renewal.slot < end) this.forecast(renewal.slot++);
    if (end < slotCount) return;
    this.forecastUntil = renewal.until;
    this.renewal = undefined;
  }

  private forecast(slot: number): void {
    const delay = this.visitSamples(slot, this.noteDue, false);
    if (delay === Infinity) return;
    const until = this.earlyTime(delay);
    this.forecastUntil = Math.min(this.forecastUntil, until);
    if (this.renewal) this.renewal.until = Math.min(this.renewal.until, until);
  }

  private readonly noteDue: Visitor = (clip, segment, delay) => {
    if (clip.held.has(segment)) return;
    const times = this.dueTimes.get(clip) ?? new Map<number, number>();
    times.set(segment, Math.min(times.get(segment) ?? Infinity, this.earlyTime(delay)));
    this.dueTimes.set(clip, times);
  };

  /** The crowd time after `delay`, less the rounding of the GPU's clock. */
  private earlyTime(delay: number): number {
    return this.source.time + Math.max(delay - secondsBetween(0, 2), 0);
  }

  /** A gait may be sampled anywhere, at any time. */
  private visitGaits(visit: Visitor): void {
    for (const id of this.gaits?.clipIds() ?? []) {
      const clip = this.resident.clips[id];
      for (let segment = 0; clip && segment < clip.tables.segmentCount; segment++) visit(clip, segment, 0);
    }
  }

  /** Returns the delay after which the character may need a segment that was not visited. */
  private visitSamples(slot: number, visit: Visitor, includesComplete: boolean): number {
    const { sample, source } = this;
    const { u32, f32, stride } = source.blendLists;
    const row = slot * stride;
    const entryCount = u32[row + BLEND_LIST.count] & (ALIVE - 1);
    let horizon = Infinity;
    for (let entry = 0, at = row + BLEND_LIST.words; entry < entryCount; entry++, at += BLEND_ENTRY.words) {
      const { id, kind } = decodeEntry(u32[at + BLEND_ENTRY.code]);
      const clip = kind === ENTRY_KIND.mask ? undefined : this.resident.clips[id];
      if (!clip || (clip.held.size === clip.tables.segmentCount && !includesComplete)) continue;
      if (clip.tables.segmentCount === 1) {
        visit(clip, 0, 0);
        continue;
      }
      sample.time = f32[at + BLEND_ENTRY.time];
      sample.rate = f32[at + BLEND_ENTRY.rate];
      sample.elapsed = secondsBetween(u32[row + BLEND_LIST.stamp], clockStamp(source.time));
      sample.kind = kind;
      const { borders } = clip.tables.segments;
      const covered = forecastSegments(borders, sample, (segment, delay) => visit(clip, segment, delay));
      horizon = Math.min(horizon, covered);
    }
    return horizon;
  }

  /** The missing segments that are needed by a crowd time, earliest first. */
  private listDue(until: number): DueSegment[] {
    const due: DueSegment[] = [];
    for (const [clip, times] of this.dueTimes)
      for (const [segment, time] of times) if (time <= until) due.push({ clip, segment, time });
    return due.sort((a, b) => a.time - b.time);
  }

  private loadNeeded(needed: readonly DueSegment[]): void {
    try {
      for (const { clip } of needed) if (clip.tables.segmentCount === 1) this.loadWhole(clip);
      const stuck = needed.find(({ clip, segment }) => !clip.held.has(segment) && !this.load(clip, segment));
      if (stuck) this.error = this.noRoom(stuck.clip);
    } catch (error) {
      this.error = error;
    }
    if (!this.error) return;
    this.dueTimes.clear();
    this.forecastUntil = Math.min(this.forecastUntil, this.source.time + RETRY_INTERVAL);
  }

  /** The call that asked for a short clip was promised room for it, so segments of long clips give way. */
  private loadWhole(clip: ResidentClip): void {
    while (!this.load(clip, 0)) {
      const long = this.resident.clips.find((other) => other && other.held.size > 2);
      if (!long) return;
      const [oldest] = long.held.keys();
      this.resident.unload(long, oldest);
      this.error = this.noRoom(long);
    }
  }

  private loadOneEarly(): void {
    const [next] = this.listDue(this.source.time + LOOK_AHEAD);
    // Evicting for it could throw out another that was loaded early.
    if (next && this.resident.store.hasRoomFor(next.clip.tables.table('pose', next.segment)))
      this.load(next.clip, next.segment);
  }

  private load(clip: ResidentClip, segment: number): boolean {
    if (!this.resident.load(clip, segment)) return false;
    const times = this.dueTimes.get(clip);
    if (times?.delete(segment) && times.size === 0) this.dueTimes.delete(clip);
    return true;
  }

  private noRoom({ tables: { clip } }: ResidentClip): PhalanxError {
    return new PhalanxError(
      'limit-exceeded',
      `Its characters are spread over more than ${this.stores.maxBytes / 2 ** 20} MiB of clips, so some that play ` +
        `"${clip.name}" hold still. Split the crowd, or raise maxStorageBufferBindingSize.`,
    );
  }
}

interface DueSegment {
  readonly clip: ResidentClip;
  readonly segment: number;
  /** Crowd time. */
  readonly time: number;
}
