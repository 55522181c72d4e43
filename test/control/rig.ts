// A small biped and clips whose motion has a closed form, and a reader of blend lists, for tests without a GPU.
import { createCharacter, createClip, createSkeleton } from 'phalanx-gpu';
import { Controller } from '../../src/control/controller.js';
import * as steps from '../../src/control/fixed-step-code.js';
import * as graph from '../../src/control/graph-code.js';
import * as motion from '../../src/control/motion-code.js';
import { Updater } from '../../src/control/updater.js';
import { Attachments } from '../../src/crowd/attachments.js';
import { Crowd } from '../../src/crowd/crowd.js';
import { Locomotion } from '../../src/locomotion/locomotion.js';
import { checkNumber } from '../../src/common/check.js';
import {
  ALIVE,
  clockStamp,
  TRANSFORM,
  BLEND_LIST,
  BLEND_ENTRY,
  DRIVERS,
  EASING_WORDS,
  ENTRY_KIND,
} from '../../src/blend-list/layout.js';

export const JOINTS = [
  { name: 'root' },
  { name: 'hips', parent: 'root', translation: [0, 1, 0] },
  { name: 'chest', parent: 'hips', translation: [0, 0.4, 0] },
  { name: 'arm', parent: 'chest', translation: [0.3, 0, 0] },
  { name: 'left', parent: 'hips', translation: [0.1, -1, 0] },
  { name: 'right', parent: 'hips', translation: [-0.1, -1, 0] },
];
export const skeleton = createSkeleton({ name: 'biped', joints: JOINTS });

export const yaw = (angle) => [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];
export const moments = (list = {}) =>
  Object.entries(list).flatMap(([name, times]) => [times].flat().map((time) => ({ name, time })));

/** `travel` is the root's move over the clip, made unevenly; `turn` its yaw. */
export function makeClip(name, duration, { events, markers, travel, turn, tracks = [] } = {}) {
  const times = [0, 0.25, 0.5, 0.75, 1].map((share) => share * duration);
  const root = [];
  if (travel) {
    const values = [0, 0.1, 0.5, 0.8, 1].flatMap((share) => travel.map((value) => value * share));
    root.push({ joint: 'root', path: 'translation', times, values });
  }
  if (turn)
    root.push({
      joint: 'root',
      path: 'rotation',
      times,
      values: times.flatMap((t) => yaw((turn * t) / duration)),
    });
  const all = [...root, ...tracks];
  return createClip({
    name,
    skeleton,
    duration,
    tracks: all,
    events: moments(events),
    markers: moments(markers),
  });
}

export function biped(...more) {
  const clips = [
    makeClip('idle', 2),
    makeClip('walk', 1, {
      travel: [0, 0, 1.2],
      events: { step: [0, 0.5] },
      markers: { left: 0, right: 0.5 },
    }),
    makeClip('run', 0.5, {
      travel: [0, 0, 2],
      events: { step: [0.1, 0.3] },
      markers: { right: 0.1, left: 0.3 },
    }),
    makeClip('curve', 1, { travel: [0.3, 0, 1], turn: 0.7 }),
    makeClip('attack', 0.75, {
      events: { swing: 0, hit: 0.4, done: 0.75 },
      markers: { from: 0.25, to: 0.5 },
    }),
    makeClip('pose', 0),
  ];
  return createCharacter({ skeleton, clips: [...clips, ...more] });
}

/** A `Crowd` that has only its controller, so it needs no GPU. Its `advance` does what an engine's does. */
export function headlessCrowd(options) {
  const hasLocomotion = options.graph !== undefined && graph.hasLocomotion(options.graph);
  const controller = new Controller(options, { graph, motion, steps, ...(hasLocomotion && { Locomotion }) });
  const updater = new Updater();
  const advance = (dt) => {
    controller.checkLive('advance');
    const failure = updater.advance('advance', [controller], checkNumber('advance', 'dt', dt, 0));
    if (failure) throw failure.error;
  };
  const crowd = Object.assign(Object.create(Crowd.prototype), {
    controller,
    character: options.character,
    advance,
  });
  return Object.assign(crowd, { attachments: new Attachments(crowd, controller) });
}

/** A crowd of one. `run` advances in equal steps and returns the events as text. */
export function solo(options = {}) {
  const crowd = headlessCrowd({ character: biped(), ...options });
  const id = crowd.spawn();
  const weights = () => {
    const sums = {};
    for (const { clip, weight } of crowd.activeClips(id)) sums[clip] = round((sums[clip] ?? 0) + weight);
    return Object.fromEntries(Object.entries(sums).filter(([, weight]) => weight !== 0));
  };
  const timeOf = (name) => crowd.activeClips(id).find(({ clip }) => clip === name)?.time;
  const run = (seconds, step) =>
    runFor(crowd, seconds, step).map(({ type, name }) => (type === 'event' ? name : `${type} ${name}`));
  return { crowd, id, weights, timeOf, run };
}

export const round = (value) => Math.round(value * 1e4) / 1e4 + 0;

export function runFor(crowd, seconds, step = seconds) {
  const events = [];
  let left = seconds;
  do {
    crowd.advance(Math.min(step, left));
    events.push(...crowd.events);
  } while ((left -= step) > 1e-9);
  return events;
}

const secondsSince = (source, stamp) => ((clockStamp(source.time) - stamp) >>> 0) / 2 ** 20;

/** What the GPU would sample now: `{ clip, time, layer, weightOn(joint) }`. */
export function gpuSamples(crowd, id) {
  crowd.controller.flush();
  const { blendLists, clips, masks } = crowd.controller.source;
  const row = crowd.slotOf(id, 'test') * blendLists.stride;
  const elapsed = secondsSince(crowd.controller.source, blendLists.u32[row + BLEND_LIST.stamp]);
  const length = blendLists.u32[row + BLEND_LIST.count] ^ ALIVE;
  const entries = Array.from({ length }, (_, i) => {
    const at = row + BLEND_LIST.words + i * BLEND_ENTRY.words;
    const code = blendLists.u32[at];
    const easingAt = row + BLEND_LIST.words + length * BLEND_ENTRY.words + i * EASING_WORDS;
    const isEased = blendLists.u32[at + BLEND_ENTRY.drivers] & DRIVERS.isEased;
    const easing = isEased
      ? blendLists.f32[easingAt] * elapsed ** 2 + blendLists.f32[easingAt + 1] * elapsed ** 3
      : 0;
    return {
      id: code & 0xffff,
      kind: (code >> 16) & 3,
      mask: (code >> 18) & 0xff,
      layer: code >>> 26,
      time: blendLists.f32[at + BLEND_ENTRY.time] + blendLists.f32[at + BLEND_ENTRY.rate] * elapsed,
      weight:
        blendLists.f32[at + BLEND_ENTRY.weight] + blendLists.f32[at + BLEND_ENTRY.slope] * elapsed + easing,
    };
  });
  const through = (side, joint) => {
    if (side === 0) return 1;
    const entry = entries[(side >> 1) - 1];
    const inside = entry.weight * masks[entry.id][joint];
    return (side & 1 ? inside : 1 - inside) * through(entry.mask, joint);
  };
  return entries
    .filter(({ kind }) => kind !== ENTRY_KIND.mask)
    .map(({ id: clipId, kind, time, weight, mask, layer }) => {
      const clip = clips.clips[clipId];
      const duration = clip?.duration ?? 0;
      const period = duration * (kind === ENTRY_KIND.pingPong ? 2 : 1);
      const wrapped =
        kind === ENTRY_KIND.none || period === 0 ? time : time - Math.floor(time / period) * period;
      const folded = kind === ENTRY_KIND.pingPong && wrapped > duration ? period - wrapped : wrapped;
      const weightOn = (joint) => weight * through(mask, joint);
      return {
        clip: clip?.name ?? 'rest',
        time: Math.min(Math.max(folded, 0), duration),
        layer,
        weightOn,
        elapsed,
      };
    });
}

/** Where the GPU would draw the character now. */
export function gpuPosition(crowd, id) {
  crowd.controller.flush();
  crowd.controller.mover.publish();
  const { blendLists, transforms } = crowd.controller.source;
  const slot = crowd.slotOf(id, 'test');
  const at = slot * TRANSFORM.words;
  const elapsed = secondsSince(crowd.controller.source, transforms.u32[at + TRANSFORM.stamp]);
  return [0, 1, 2].map(
    (k) =>
      transforms.f32[at + k] +
      transforms.f32[at + TRANSFORM.positionRemainder + k] +
      blendLists.f32[slot * blendLists.stride + BLEND_LIST.velocity + k] * elapsed,
  );
}
