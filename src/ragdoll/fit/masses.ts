// In: the bodies and their capsules. Out: each body's mass, in kilograms.
import type { ModifierRig } from '../../modifiers/stack/modifier-rig.js';
import type { BodyNode } from './body-tree.js';
import { volumeOf, type Capsule } from './geometry.js';

const DEFAULT_MASS = 70;
const MIN_MASS = 1e-6;
const MAX_MASS = 1e9;
/** Between a body and its parent. An iterative solver converges slowly where a light body holds a heavy one. */
export const MAX_MASS_RATIO = 4;

/** Bodies with no mass of their own share what is left of the total, by volume. */
export function fitMasses(
  rig: ModifierRig,
  nodes: readonly BodyNode[],
  capsules: readonly Capsule[],
  total = DEFAULT_MASS,
): number[] {
  const check = (what: string, mass: number): number => rig.number(what, mass, MIN_MASS, MAX_MASS);
  const given = nodes.map(({ joint, options: { mass } }) =>
    mass === undefined ? 0 : check(`the mass of ${rig.quote(joint)}`, mass),
  );
  const volumes = evenedOut(nodes, capsules.map(volumeOf)).map((volume, i) => (given[i] ? 0 : volume));
  const left = check('mass', total) - sum(given);
  if (left <= 0 && sum(volumes) > 0) {
    throw rig.error(
      `the masses in bodies come to ${sum(given)} kg of ${total} kg, which leaves none for the other bodies. Raise \`mass\`.`,
    );
  }
  return given.map((mass, i) => mass || (left * volumes[i]) / sum(volumes));
}

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

/** Raises the lighter of each two neighbours: up the tree, and then down. */
function evenedOut(nodes: readonly BodyNode[], volumes: number[]): number[] {
  const raise = (body: number, neighbour: number): number =>
    (volumes[body] = Math.max(volumes[body], volumes[neighbour] / MAX_MASS_RATIO));
  for (let body = nodes.length - 1; body > 0; body--) raise(nodes[body].parent, body);
  for (let body = 1; body < nodes.length; body++) raise(body, nodes[body].parent);
  return volumes;
}
