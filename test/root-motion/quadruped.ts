// A four-legged body whose names say nothing, and gaits of it whose paws are planted by construction.
import { createClip, createSkeleton } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { aboutY, frameAfter } from './walker.js';

const HEIGHT = 0.8;
const KEYS = 40;
/** Front left, front right, hind left and hind right. */
const LEGS = [
  ['chest', 0.15, 0.4],
  ['chest', -0.15, 0.4],
  ['pelvis', 0.15, -0.4],
  ['pelvis', -0.15, -0.4],
];
export const PAWS = LEGS.map((_, leg) => `lower${leg}`);

const beast = createSkeleton({
  joints: [
    ['pelvis', undefined, 0, HEIGHT, -0.4],
    ['chest', 'pelvis', 0, 0, 0.8],
    ['skull', 'chest', 0, 0.3, 0.3],
    ...LEGS.flatMap(([parent, x], leg) => [
      [`upper${leg}`, parent, x, 0, 0],
      [`middle${leg}`, `upper${leg}`, 0, -HEIGHT / 2, 0],
      [PAWS[leg], `middle${leg}`, 0, -HEIGHT / 2, 0],
    ]),
  ].map(([name, parent, ...translation]) => ({ name, parent, translation })),
});

/** One stride of a second. Each paw lands at its time in `landings`, and stays down for `duty`. The shins stretch. */
export function quadrupedGait({ velocity, yawRate = 0, landings, duty, travels }) {
  const times = Array.from({ length: KEYS + 1 }, (_, key) => key / KEYS);
  const frameAt = (seconds) => frameAfter(velocity, yawRate, seconds);
  const track = (joint, path, at) => ({ joint, path, times, values: times.flatMap((t) => at(t).toArray()) });
  const tracks = LEGS.map(([, x, z], leg) =>
    track(PAWS[leg], 'translation', (seconds) => {
      const step = Math.floor(seconds - landings[leg]);
      const swing = Math.max((seconds - landings[leg] - step - duty) / (1 - duty), 0);
      const eased = swing * swing * (3 - 2 * swing);
      return new Vector3(x, 0.15 * Math.sin(Math.PI * swing), z)
        .applyMatrix4(frameAt(step + landings[leg] + duty / 2 + eased))
        .applyMatrix4(frameAt(seconds).invert())
        .sub(new Vector3(x, HEIGHT / 2, z));
    }),
  );
  if (travels)
    tracks.push(
      track('pelvis', 'translation', (t) => new Vector3(0, HEIGHT, -0.4).applyMatrix4(frameAt(t))),
      track('pelvis', 'rotation', (t) => aboutY(yawRate * t)),
    );
  return createClip({ name: 'gait', skeleton: beast, tracks });
}
