// Records the legs of a character and of its twin, which has no foot placement, and judges the one by the other.
import { quantile } from '../locomotion/walking.js';
import { read, worst } from './posing.js';

/** The joints of a leg. `contact` is the joint that is watched for sliding. */
export const humanLegs = (contact = 'Toes') =>
  ['Left', 'Right'].map((side) => ({
    hip: `humanoid:${side}UpperLeg`,
    knee: `humanoid:${side}LowerLeg`,
    ankle: `humanoid:${side}Foot`,
    contact: `humanoid:${side}${contact}`,
  }));

/** Ids: the twin, and then the character whose feet are placed. */
export function spawnTwins(crowd, transform = {}) {
  const ids = [crowd.spawn(transform), crowd.spawn(transform)];
  crowd.modifier('footPlacement').setInfluence(ids[0], 0);
  return ids;
}

/**
 * Runs the engine, and calls `each(time, dt)` between the advance and the pose. Gives each leg as a list of samples, with
 * its joints in world space as `animated` and as `placed`, and its contact's height in the twin's model as `height`.
 *
 * @param steps Frame times, which repeat.
 */
export async function traceLegs(crowd, ids, { seconds, steps = [1 / 60], each, legs = humanLegs() }) {
  const frames = [];
  for (let time = 0; time < seconds;) {
    const dt = steps[frames.length % steps.length];
    time += dt;
    crowd.engine.advance(dt);
    each?.(time, dt);
    crowd.engine.pose();
    const heights = legs.map(({ contact }) => crowd.jointMatrix(ids[0], contact, [], 'model')[13]);
    frames.push(Promise.all([time, heights, read(crowd, ids)]));
  }
  const posed = await Promise.all(frames);
  return legs.map((leg, index) =>
    posed.map(([time, heights, poses]) => {
      const [animated, placed] = poses.map((pose) =>
        Object.fromEntries(Object.entries(leg).map(([part, joint]) => [part, pose.at(joint)])),
      );
      return { time, height: heights[index], animated, placed };
    }),
  );
}

/** Stands, starts along +Z, turns by 3 radians at 1.5 a second, and stops. The speed changes over `ramp` seconds. */
export const startTurnStop = (crowd, ids, speed, ramp = 0.5) => ({
  seconds: 5,
  each(time) {
    const share = Math.max(Math.min((time - 0.2) / ramp, (4.5 - time) / ramp, 1), 0);
    const yaw = 1.5 * Math.min(Math.max(time - 1.5, 0), 2);
    crowd.setMotion(ids, { velocity: [Math.sin(yaw), 0, Math.cos(yaw)].map((part) => part * share * speed) });
  },
});

/** `measure(sample, previous)` for all legs and frames. It may return `[]` to leave one out. */
export const overFrames = (trace, measure) =>
  trace.flatMap((samples) => samples.slice(1).flatMap((sample, at) => measure(sample, samples[at])));

export const groundSpeed = (sample, previous, which = 'placed') =>
  sample[which].contact.clone().sub(previous[which].contact).setY(0).length() / (sample.time - previous.time);

/**
 * The median and 90th percentile of the speed of planted feet. A foot is planted while the clips, before any modifier,
 * have it within `margin` of `floor`, or else of the height at which it first stood.
 */
export function slideOf(trace, which, margin, floor = undefined) {
  const speeds = trace.flatMap((samples) =>
    overFrames([samples], (sample, previous) =>
      Math.max(sample.height, previous.height) < (floor ?? samples[0].height) + margin
        ? groundSpeed(sample, previous, which)
        : [],
    ),
  );
  return [0.5, 0.9].map((share) => quantile(speeds, share));
}

/** The speeds of contacts that are drawn within `margin` of the height at which they first stood, on level ground. */
export const speedsNearGround = (trace, margin) =>
  trace.flatMap((samples) =>
    overFrames([samples], (sample, previous) =>
      Math.max(sample.placed.contact.y, previous.placed.contact.y) < samples[0].placed.contact.y + margin
        ? groundSpeed(sample, previous)
        : [],
    ),
  );

/** The most that a joint's move in a frame differs from its move in the frame before. A pop shows here. */
export const joltOf = (trace, which, part) =>
  worst(
    trace.flatMap((samples) =>
      samples.slice(2).map((_, at) => {
        const [a, b, c] = samples.slice(at, at + 3).map((sample) => sample[which][part]);
        return a.clone().add(c).addScaledVector(b, -2).length();
      }),
    ),
  );

/** 1 for a straight leg. */
export const extensionOf = ({ hip, knee, ankle }) =>
  hip.distanceTo(ankle) / (hip.distanceTo(knee) + knee.distanceTo(ankle));

/** How far a leg goes beyond 98% of its length, or beyond the clip's extension where that is more. */
export const straighteningOf = (trace) =>
  worst(
    overFrames(trace, ({ animated, placed }) => extensionOf(placed) - Math.max(extensionOf(animated), 0.98)),
  );

/** The farthest that a sample's joints are from the twin's. */
export const offsetOf = ({ animated, placed }) =>
  worst(Object.keys(placed).map((part) => placed[part].distanceTo(animated[part])));
