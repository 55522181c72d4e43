// Helpers for tests that let characters fall, and measure their joints.
import { ragdoll } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { fleshedHumanoid } from './fixtures.js';

export const STEP = 1 / 60;

let humanoid;
export const sharedHumanoid = () => (humanoid ??= fleshedHumanoid());

/** A crowd of the generated humanoid whose only modifier is a ragdoll, unless `more` says otherwise. */
export const ragdollCrowd = (gpu, options = {}, more = {}) =>
  gpu.crowd({ character: sharedHumanoid(), modifiers: [ragdoll(options)], ...more });

/** Advances in steps of 1/60 s, and poses once at the end. */
export function run(engine, seconds) {
  for (let step = 0; step < Math.round(seconds / STEP); step++) engine.advance(STEP);
  engine.pose();
}

/** Runs until these characters are asleep, and returns the seconds that it took. */
export async function runUntilAsleep(crowd, ids, maxSeconds = 8) {
  for (let seconds = 0.25; seconds <= maxSeconds; seconds += 0.25) {
    run(crowd.engine, 0.25);
    await crowd.engine.sync();
    if (Array.from(typeof ids === 'number' ? [ids] : ids).every((id) => crowd.ragdoll().isAsleep(id))) {
      crowd.engine.update(0);
      return seconds;
    }
  }
  throw new Error(`Still awake after ${maxSeconds} s.`);
}

/** The position of each joint, of one character after another. */
export async function jointPositions(crowd, ids, joints, space = 'world') {
  const numbers = await crowd.readJoints(ids, { joints, space });
  return Array.from({ length: numbers.length / 16 }, (_, i) => new Vector3().fromArray(numbers, i * 16 + 12));
}

/** The greatest distance between two lists' points of the same index. NaN if any is. */
export const farthestApart = (a, b) => Math.max(...a.map((point, i) => point.distanceTo(b[i])));

/** The world position of each vertex. */
export async function vertexPositions(crowd, id) {
  const numbers = await crowd.readVertices(id);
  return Array.from({ length: numbers.length / 3 }, (_, i) => new Vector3().fromArray(numbers, i * 3));
}
