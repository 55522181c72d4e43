// In snapshots: the hits that a ragdoll's saved velocity does not show yet. All vectors are in world space.
import { clamp } from '../common/clamp.js';
import type { SavedValue } from '../common/saved-values.js';
import type { Push } from './doll.js';
import type { Dolls } from './dolls.js';
import { MAX_MAGNITUDE } from './solver/impulses.js';

/** A character has one row in a value, so each of its impulses needs a value of its own. Later ones are not saved. */
const MAX_IMPULSES = 16;
const MAX_EXPLOSIONS = 4;

type PushOf<Kind> = Extract<Push, { kind: Kind }>;

const bounded = (value: number): number => clamp(value, -MAX_MAGNITUDE, MAX_MAGNITUDE);

export function readBoundedVector(numbers: Float64Array, at: number): number[] {
  return [bounded(numbers[at]), bounded(numbers[at + 1]), bounded(numbers[at + 2])];
}

/** The pushes of one kind, by slot. Few characters have any. */
function unreported<Kind extends Push['kind']>(dolls: Dolls, kind: Kind): Map<number, PushOf<Kind>[]> {
  const bySlot = new Map<number, PushOf<Kind>[]>();
  for (const doll of [...dolls.starting, ...dolls.awake.dolls]) {
    if (doll.unreported.length === 0 || !doll.isDown) continue;
    const pushes = doll.unreported.map(({ push }) => push).filter((push) => push.kind === kind);
    if (pushes.length > 0) bySlot.set(doll.slot, pushes as PushOf<Kind>[]);
  }
  return bySlot;
}

/** How one kind of push is stored. */
interface Format<Each> {
  readonly fields: readonly string[];
  readonly choices?: readonly string[];
  toNumbers(push: Each): number[];
  fromNumbers(numbers: Float64Array): Push;
}

function numberedValues<Each>(
  dolls: Dolls,
  name: string,
  count: number,
  bySlot: ReadonlyMap<number, readonly Each[]>,
  { fields, choices, toNumbers, fromNumbers }: Format<Each>,
): SavedValue[] {
  const usedCount = [...bySlot.values()].reduce((max, { length }) => Math.max(max, length), 0);
  return Array.from({ length: count }, (_, index) => ({
    kind: 'modifier',
    name: count > 1 ? `${name} ${index + 1}` : name,
    fields,
    choices,
    // No word of the table is in use, so a save skips the value without asking each character.
    storage: index < usedCount ? undefined : { table: dolls.awake.controls, words: [] },
    read(slot, out, at) {
      const push = bySlot.get(slot)?.[index];
      if (push) out.set(toNumbers(push).map(bounded), at);
      return push !== undefined;
    },
    write(slot, numbers) {
      const doll = dolls.get(slot);
      if (doll && dolls.starting.has(doll)) dolls.push(doll, fromNumbers(numbers));
    },
  }));
}

export function savedHits(dolls: Dolls): SavedValue[] {
  const sums = [...unreported(dolls, 'velocity')].map(([slot, pushes]): [number, number[][]] => [
    slot,
    [[0, 1, 2].map((axis) => pushes.reduce((sum, { velocity }) => sum + velocity[axis], 0))],
  ]);
  return [
    ...numberedValues(dolls, 'ragdoll added velocity', 1, new Map(sums), {
      fields: ['x', 'y', 'z'],
      toNumbers: (velocity) => velocity,
      fromNumbers: (numbers) => ({ kind: 'velocity', velocity: readBoundedVector(numbers, 0) }),
    }),
    ...numberedValues(dolls, 'ragdoll impulse', MAX_IMPULSES, unreported(dolls, 'impulse'), {
      fields: ['joint', 'x', 'y', 'z', 'hasPoint', 'pointX', 'pointY', 'pointZ'],
      choices: ['', ...dolls.setup.model.bodies.map(({ name }) => name)],
      toNumbers: ({ body = -1, impulse, point }) => [
        body + 1,
        ...Array.from(impulse),
        Number(point !== undefined),
        ...Array.from(point ?? [0, 0, 0]),
      ],
      fromNumbers: (numbers) => ({
        kind: 'impulse',
        body: numbers[0] > 0 ? numbers[0] - 1 : undefined,
        impulse: readBoundedVector(numbers, 1),
        point: numbers[4] ? readBoundedVector(numbers, 5) : undefined,
      }),
    }),
    ...numberedValues(dolls, 'ragdoll explosion', MAX_EXPLOSIONS, unreported(dolls, 'explosion'), {
      fields: ['x', 'y', 'z', 'radius', 'speed'],
      toNumbers: ({ center, radius, speed }) => [...Array.from(center), radius, speed],
      fromNumbers: (numbers) => ({
        kind: 'explosion',
        center: readBoundedVector(numbers, 0),
        radius: clamp(numbers[3], 1e-6, MAX_MAGNITUDE),
        speed: clamp(numbers[4], 0, MAX_MAGNITUDE),
      }),
    }),
  ];
}
