// In: a character's blend list. Out: one morph weight or curve, as `blendVector` in shaders/pose/blend.wgsl blends it.
// A game may read a curve of every character in every frame, so unlike cpu-pose.ts this builds no lists.
import type { Clip, Track } from '../assets/clip.js';
import { sampleTrack } from '../assets/sample-clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { MIN_WEIGHT } from './cpu-pose.js';
import { entryWeight } from './entry-weight.js';
import {
  ALIVE,
  BLEND_ENTRY,
  BLEND_LIST,
  clockStamp,
  decodeEntry,
  ENTRY_KIND,
  entryShare,
  isInside,
  loopTime,
  maskIndex,
  NO_MASK,
  secondsBetween,
} from './layout.js';
import type { PoseSource } from './pose-source.js';

const tracksByClip = new WeakMap<Clip, Map<number, Track>>();
const sampled = new Float64Array(1);

/** One of the skeleton's morph weights, now, before overrides and modifiers. */
export function evaluateWeight(source: PoseSource, skeleton: Skeleton, slot: number, morph: number): number {
  const { blendLists, clips } = source;
  const { u32, f32 } = blendLists;
  const row = slot * blendLists.stride;
  const elapsed = secondsBetween(u32[row + BLEND_LIST.stamp], clockStamp(source.time));
  const length = u32[row + BLEND_LIST.count] & (ALIVE - 1);
  const rest = skeleton.rest.morphs[morph];
  let base = 0;
  let baseWeight = 0;
  let added = 0;
  for (let index = 0; index < length; index++) {
    const at = entryAt(row, index);
    const { id, kind, mask, layer } = decodeEntry(u32[at + BLEND_ENTRY.code]);
    let weight = entryWeight(blendLists, row, index, elapsed) * entryShare(u32[at + BLEND_ENTRY.drivers]);
    if (kind === ENTRY_KIND.mask || !((layer > 0 ? Math.abs(weight) : weight) > MIN_WEIGHT)) continue;
    weight *= maskShare(source, row, elapsed, mask, skeleton.jointCount + morph);
    if (layer === 0) baseWeight += weight;

    const clip = clips.clips[id];
    const track = clip && morphTracksOf(clip).get(morph);
    if (!track) continue;
    const time = f32[at + BLEND_ENTRY.time] + f32[at + BLEND_ENTRY.rate] * elapsed;
    sampleTrack(track, loopTime(time, clip.duration, kind), sampled);
    if (layer === 0) base += (sampled[0] - rest) * weight;
    else added += (sampled[0] - rest) * weight;
  }
  return rest + (baseWeight > 0 ? base / baseWeight : 0) + added;
}

function entryAt(row: number, index: number): number {
  return row + BLEND_LIST.words + index * BLEND_ENTRY.words;
}

/** The share of a target's weight that reaches one side of a mask entry, through all the masks above it. */
function maskShare(
  { blendLists, masks }: PoseSource,
  row: number,
  elapsed: number,
  side: number,
  target: number,
): number {
  let share = 1;
  while (side !== NO_MASK) {
    const index = maskIndex(side);
    const { id, mask } = decodeEntry(blendLists.u32[entryAt(row, index) + BLEND_ENTRY.code]);
    const inside = Math.min(Math.max(entryWeight(blendLists, row, index, elapsed), 0), 1) * masks[id][target];
    share *= isInside(side) ? inside : 1 - inside;
    side = mask;
  }
  return share;
}

function morphTracksOf(clip: Clip): Map<number, Track> {
  let tracks = tracksByClip.get(clip);
  if (!tracks) {
    tracks = new Map(
      clip.tracks.filter(({ path }) => path === 'morph').map((track) => [track.target, track]),
    );
    tracksByClip.set(clip, tracks);
  }
  return tracks;
}
