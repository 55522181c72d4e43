// Clips whose joints move at constant velocities, so that any change of velocity in a pose comes from a fade.
import { createCharacter, createClip } from 'phalanx-gpu';
import { skeleton } from './rig.js';

const SECONDS = 4;

/** A rotation about axis 0, 1 or 2. */
export function about(axis, degrees) {
  const half = (degrees * Math.PI) / 360;
  return [...[0, 1, 2].map((k) => (k === axis ? Math.sin(half) : 0)), Math.cos(half)];
}

/** A track with `value(time)` at each of `count` even intervals. */
export function sampledTrack(joint, path, seconds, count, value) {
  const times = Array.from({ length: count + 1 }, (_, key) => (key * seconds) / count);
  return { joint, path, times, values: times.flatMap(value) };
}

function steadyClip(name, axis, degrees, degreesPerSecond, metresPerSecond) {
  const turn = (joint, share) =>
    sampledTrack(joint, 'rotation', SECONDS, 8, (t) => about(axis, share * (degrees + degreesPerSecond * t)));
  const slide = sampledTrack('hips', 'translation', SECONDS, 1, (t) => [
    metresPerSecond * t,
    1,
    degrees / 100,
  ]);
  return createClip({ name, skeleton, tracks: [turn('hips', 0.5), turn('chest', 1), slide] });
}

/** A loop of one second, whose hips pass through its border at a constant velocity. */
function shake() {
  const slide = sampledTrack('hips', 'translation', 1, 4, (t) => [
    Math.round(Math.sin(2 * Math.PI * t)) / 4,
    1,
    0,
  ]);
  return createClip({ name: 'shake', skeleton, tracks: [slide] });
}

/** A character with the clips 'a', 'b', 'c' and 'shake'. `shift` gives others of the same names. */
export function steadyCharacter(shift = 0) {
  const clips = [
    steadyClip('a', 0, shift - 50, 60, 1),
    steadyClip('b', 1, shift + 40, -45, -0.6),
    steadyClip('c', 2, shift + 60, -70, 0.3),
    shake(),
  ];
  return createCharacter({ skeleton, clips });
}

/** Seconds between the poses of a finite difference. */
export const STEP = 2 ** -11;

/** The velocity at the first of three poses, exact for a parabola. With a negative step, the poses run backward in time. */
export function velocityOf([p0, p1, p2], step) {
  return Array.from(p0, (_, i) => (4 * p1[i] - 3 * p0[i] - p2[i]) / (2 * step));
}
