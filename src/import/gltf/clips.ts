// In: a glTF file's animations. Out: clips. Faulty channels are repaired or left out, with a warning.
import { TRACK_WIDTH, type Clip, type Interpolation, type Track, type TrackPath } from '../../assets/clip.js';
import { uniqueNames } from '../../common/unique-names.js';
import { quote } from '../load-job.js';
import type { GltfJson } from './gltf-json.js';
import { isIncreasing, normalizeRotations, type Keys } from './keys.js';
import type { Model } from './meshes.js';
import type { PointerCurves } from './pointer-curves.js';
import { animationSampler, channel as channelSchema } from './schema.js';

export interface Channel {
  readonly node: number;
  readonly path: TrackPath;
  /** For a pointer to one weight: which of the node's morphs it moves. Otherwise a 'morph' channel moves all. */
  readonly morph?: number;
  readonly interpolation: Interpolation;
  readonly input: number;
  readonly output: number;
}

/** A channel of KHR_animation_pointer that moves no node's transform or weights. It becomes curves. */
export interface PointerChannel extends Pick<Channel, 'interpolation' | 'input' | 'output'> {
  readonly pointer: string;
}

export interface Animation {
  readonly name: string;
  readonly channels: readonly Channel[];
  readonly pointers: readonly PointerChannel[];
}

/** Turns the keys of a node that only holds data, as in a VRMA, into tracks. Returns undefined for any other node. */
export type ChannelConverter = (channel: Channel, keys: Keys) => Promise<Track[]> | undefined;

const PATHS = new Map<string, TrackPath>([
  ['translation', 'translation'],
  ['rotation', 'rotation'],
  ['scale', 'scale'],
  ['weights', 'morph'],
]);
const INTERPOLATIONS = new Map<string, Interpolation>([
  ['STEP', 'step'],
  ['LINEAR', 'linear'],
  ['CUBICSPLINE', 'cubic'],
]);
const NODE_POINTER = /^\/nodes\/(\d+)\/(?:(translation|rotation|scale|weights)|weights\/(\d+))$/;
const REPEATED_CHANNEL = 'two channels move the same property. The first was kept';
const CHANNELS_PER_RANGE = 64;
const KEYS_PER_RANGE = 16_384;

/** Which channels each animation has. No keys are read yet. */
export async function listAnimations(json: GltfJson): Promise<Animation[]> {
  json.job.check('clips', json.list('animations').length);
  const sources = json.list('animations').map((_, index) => json.get('animations', index));
  const names = uniqueNames(sources.map(({ name }, index) => name || `animation_${index}`));
  const animations: Animation[] = [];
  for (const [index, name] of names.entries()) animations.push(await listChannels(json, index, name));
  return animations;
}

async function listChannels(json: GltfJson, animation: number, name: string): Promise<Animation> {
  const { job } = json;
  const { channels, samplers } = json.get('animations', animation);
  const found = new Map<string, Channel>();
  const pointers: PointerChannel[] = [];
  const warn = (problem: string): void => job.warn(`In clip ${quote(name)}, ${problem}.`);
  const add = (index: number): void => {
    const { sampler, target } = json.parse(
      channelSchema,
      channels[index],
      `animations[${animation}].channels[${index}]`,
    );
    const { pointer } = target.extensions.KHR_animation_pointer;
    const match = NODE_POINTER.exec(pointer);
    const node = match ? Number(match[1]) : target.node;
    const path = PATHS.get(match ? (match[2] ?? 'weights') : target.path);
    const morph = match?.[3] === undefined ? undefined : Number(match[3]);
    const movesNode = path && json.has('nodes', node);
    if (!movesNode && pointer === '') return warn('channels that move no node were left out');
    const key = `${path} ${node} ${morph}`;
    if (found.has(key)) return warn(REPEATED_CHANNEL);
    const keys = json.parse(
      animationSampler,
      samplers[sampler],
      `animations[${animation}].samplers[${sampler}]`,
    );
    const interpolation = INTERPOLATIONS.get(keys.interpolation.toUpperCase());
    if (!interpolation)
      warn(`the interpolation ${quote(keys.interpolation)} is unknown, and was read as LINEAR`);
    const source = { ...keys, interpolation: interpolation ?? 'linear' };
    if (movesNode) found.set(key, { node, path, morph, ...source });
    else pointers.push({ pointer, ...source });
  };
  await job.inRanges(channels.length, CHANNELS_PER_RANGE, (start, end) => {
    for (let index = start; index < end; index++) add(index);
  });
  return { name, channels: [...found.values()], pointers };
}

export async function readClip(
  model: Model,
  { name, channels, pointers }: Animation,
  convert?: ChannelConverter,
  pointerCurves?: PointerCurves,
): Promise<Clip> {
  const { json, rig, skeleton } = model;
  const { job } = json;
  const warn = (problem: string): void => job.warn(`In clip ${quote(name)}, ${problem}.`);
  const read: { channel: Channel; keys: Keys; isOrdered: boolean }[] = [];
  let [start, end] = [0, 0];
  for (const channel of channels) {
    const keys = await readKeys(model, channel, warn);
    await job.pause();
    if (!keys) continue;
    const isOrdered = isIncreasing(keys.times);
    if (!isOrdered) warn('key times repeat or go backwards, and were put in order');
    for (const time of isOrdered ? [keys.times[0], keys.times.at(-1)!] : keys.times) {
      start = Math.min(start, time);
      end = Math.max(end, time);
    }
    read.push({ channel, keys, isOrdered });
  }
  job.check('seconds in a clip', end - start);
  if (start < 0) warn(`keys start before 0, so all were moved ${(-start).toPrecision(3)} s later`);

  const tracks: Track[] = [];
  const movedMorphs = new Set<number>();
  let duration = 0;
  for (const { channel, isOrdered, keys: fileKeys } of read) {
    const { node, path } = channel;
    const keys = isOrdered && start === 0 ? fileKeys : (await json.uncommon()).orderKeys(fileKeys, -start);
    duration = Math.max(duration, keys.times.at(-1)!);
    const converted = convert?.(channel, keys);
    const jointName = rig.jointNames.get(node);
    if (converted) {
      tracks.push(...(await converted));
    } else if (path === 'morph') {
      for (const track of (await json.uncommon()).morphTracks(rig, channel, keys)) {
        if (movedMorphs.has(track.target)) warn(REPEATED_CHANNEL);
        else tracks.push(track);
        movedMorphs.add(track.target);
        await job.pause();
      }
    } else if (jointName === undefined) {
      warn('channels for nodes outside the scene were left out');
    } else {
      tracks.push({ path, target: skeleton.joint(jointName), ...keys });
    }
    await job.pause();
  }
  const curves = (await pointerCurves?.read(pointers, -start, warn)) ?? [];
  for (const { times } of curves) duration = Math.max(duration, times.at(-1)!);
  return { name, skeleton, duration, tracks, ...(curves.length > 0 && { curves }), events: [], markers: [] };
}

async function readKeys(
  model: Model,
  channel: Channel,
  warn: (problem: string) => void,
): Promise<Keys | void> {
  const { json, accessors } = model;
  const { job } = json;
  const { path, interpolation, input, output } = channel;
  const trackCount = path === 'morph' ? (await json.uncommon()).morphCountOf(model, channel, warn) : 1;
  if (!trackCount) return;
  const width = trackCount * TRACK_WIDTH[path] * (interpolation === 'cubic' ? 3 : 1);
  job.spend('tracks', trackCount);
  job.spend('keys', accessors.count(input) * trackCount);
  const valueCount = accessors.count(output) * accessors.width(output);
  const keyCount = Math.min(accessors.count(input), Math.floor(valueCount / width));
  const isExact = keyCount === accessors.count(input) && valueCount === keyCount * width;
  // With morphs or tangents, a wrong count means that the values are laid out in some other way.
  const fitsType = path === 'morph' ? isExact : accessors.width(output) === TRACK_WIDTH[path];
  if (
    keyCount === 0 ||
    accessors.width(input) !== 1 ||
    !fitsType ||
    (interpolation === 'cubic' && !isExact)
  ) {
    return warn('channels with no keys, or with values that do not match their keys, were left out');
  }
  job.check('keys', accessors.count(output));
  if (!isExact) warn('a channel has unequal numbers of times and values. The extra ones were dropped');
  const [times, values] = [await accessors.floats(input), await accessors.floats(output)];
  const keys = {
    interpolation,
    times: isExact ? times : times.slice(0, keyCount),
    values: isExact && path !== 'rotation' ? values : values.slice(0, keyCount * width),
  };
  if (path === 'rotation') {
    await job.inRanges(keyCount, KEYS_PER_RANGE, (start, end) => {
      if (!normalizeRotations(keys, start, end))
        warn('rotations that are all zeros were replaced by the key before');
    });
  }
  return keys;
}
