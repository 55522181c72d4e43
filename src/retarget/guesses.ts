import { vec3d } from '../common/math/index.js';
import { FORWARD, UP } from './directions.js';
import type { Stance } from './rig.js';

/** A warning, with its remedy, for each thing about a rig that was guessed on weak evidence. */
export function describeGuesses(
  { rig, frame, isPosed, isDoubtful }: Stance,
  side: 'source' | 'target',
): string[] {
  const { name } = rig.skeleton;
  const [up, forward] = [UP, FORWARD].map((axis) =>
    Array.from(vec3d.transformQuat(axis, frame), (value) => Number(value.toFixed(2))).join(', '),
  );
  const warnings: string[] = [];
  if (isPosed) {
    warnings.push(
      `${name} rests in mid-action, so the way it stands was estimated, and its spine, head and feet may come out a little bent. ` +
        'Pass the whole character, with its skin, or export it in a T- or A-pose.',
    );
  }
  if (isDoubtful) {
    warnings.push(
      `${name} does not show clearly which way is up or forward. If the result is tilted or moves sideways, correct ` +
        `this guess in the options: axes: { ${side}: { up: [${up}], forward: [${forward}] } }.`,
    );
  }
  return warnings;
}
