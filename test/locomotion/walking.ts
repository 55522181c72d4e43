// A person with exact gaits, and a judge of sliding feet that knows nothing of gaits: it only watches the joints.
import { createCharacter, createClip, locomotion } from 'phalanx-gpu';
import { headlessCrowd } from '../control/rig.js';
import { gait, person } from '../root-motion/walker.js';

export const DT = 1 / 60;
export const FEET = ['LeftFoot', 'RightFoot'];

/** The clips differ in all that the node must find out: pace, phase, strides, and whether and how they travel. */
export const CLIPS = {
  idle: { velocity: [0, 0], duty: 1 - 1e-9, stride: 2 },
  walk: { velocity: [0, 1], stride: 1.1, phase: 0.1 },
  run: { velocity: [0, 3], stride: 0.7, duty: 0.35, phase: 0.65, cycles: 2, carrier: 'Root' },
  back: { velocity: [0, -0.8], stride: 1.2, phase: 0.4, carrier: 'Hips' },
  left: { velocity: [0.6, 0], stride: 0.9, phase: 0.8 },
  right: { velocity: [-0.6, 0], stride: 0.9, phase: 0.3, carrier: 'Root' },
  turnLeft: { velocity: [0, 0], yawRate: 1.5, phase: 0.2, carrier: 'Root' },
  turnRight: { velocity: [0, 0], yawRate: -1.5, phase: 0.5 },
};
export const GAITS = ['run', 'walk', 'back', 'left', 'right'];

const clips = Object.entries(CLIPS).map(([name, options]) => gait({ name, ...options }));

/** A clip with events, given as `{ name: seconds }`. */
export function withEvents({ name, skeleton, duration, tracks }, events) {
  return createClip({
    ...{ name, skeleton, duration },
    tracks: tracks.map(({ target, path, times, values }) => ({ joint: target, path, times, values })),
    events: Object.entries(events).map(([event, time]) => ({ name: event, time })),
  });
}

/** @param edit Maps each clip. All that it returns must share a skeleton. */
export function walker(edit = (clip) => clip) {
  const edited = clips.map(edit);
  return createCharacter({ skeleton: edited[0].skeleton ?? person, clips: edited });
}

export const move = (options) => locomotion({ idle: 'idle', gaits: GAITS, ...options });

/** A crowd of one, without a GPU. `run` returns the events. */
export function oneWalker({ transform, ...options } = {}) {
  const crowd = headlessCrowd({ character: walker(), graph: move(), ...options });
  const id = crowd.spawn(transform);
  const run = (seconds, each = () => {}, dt = DT) => {
    const events = [];
    for (let frame = 0; frame < Math.round(seconds / dt); frame++) {
      each(frame * dt);
      crowd.advance(dt);
      events.push(...crowd.events);
    }
    return events;
  };
  const weights = () => {
    const sums = {};
    for (const { clip, weight } of crowd.activeClips(id))
      if (weight > 1e-6) sums[clip] = (sums[clip] ?? 0) + weight;
    return sums;
  };
  return { crowd, id, run, weights };
}

export const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

/** By frame and then by foot: world xyz. */
export function traceFeet({ crowd, id, run }, seconds, each = () => {}, feet = FEET) {
  const frames = [];
  run(seconds, (time) => {
    frames.push(feet.map((foot) => crowd.jointMatrix(id, foot).slice(12, 15)));
    each(time);
  });
  return frames;
}

/**
 * Units per second: the speed over the ground that the worst foot keeps under for a fifth of the time. Every gait here
 * has each foot down for longer than that, so it is 0 if the feet are planted, and their drift if they are not.
 */
export function slide(frames) {
  const speedsOf = (foot) =>
    frames.slice(1).map((feet, i) => {
      const [[x, , z], [oldX, , oldZ]] = [feet[foot], frames[i][foot]];
      return Math.hypot(x - oldX, z - oldZ) / DT;
    });
  return Math.max(...frames[0].map((_, foot) => quantile(speedsOf(foot), 0.2)));
}
