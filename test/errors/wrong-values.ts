// Calls a function with each part of its valid arguments replaced in turn by values of the wrong type.
import { PhalanxError } from 'phalanx-gpu';
import { seededRandom } from '../support/random.js';

function nested(wrap) {
  let value = [];
  for (let depth = 0; depth < 20_000; depth++) value = wrap(value);
  return value;
}

const WRONG = Object.entries({
  undefined: undefined,
  null: null,
  text: 'ab',
  number: 7,
  NaN: NaN,
  true: true,
  bigint: 1n,
  symbol: Symbol('wrong'),
  function: () => {},
  object: {},
  'bare object': Object.create(null),
  'array-like': { length: 2 },
  'empty list': [],
  'list of null': [null],
  'mixed list': [0, Object.create(null), null],
  'deep list': nested((inner) => [inner]),
  'deep object': nested((inner) => ({ x: inner })),
});
const RANDOM_PAIRS = 40;

const wholes = new WeakSet();

/** Marks a value that Phalanx made. It is replaced as a whole, and its insides are left alone. */
export function whole(value) {
  wholes.add(value);
  return value;
}

function keysOf(value) {
  if (typeof value !== 'object' || value === null || wholes.has(value)) return [];
  if (value instanceof Map) return [...value.keys()];
  if (Array.isArray(value)) return value.length > 2 && value.every(Number.isFinite) ? [1] : [...value.keys()];
  return Object.getPrototypeOf(value) === Object.prototype ? Object.keys(value) : [];
}

const childOf = (value, key) => (value instanceof Map ? value.get(key) : value[key]);

const pathsOf = (value, keys = keysOf(value)) =>
  keys.flatMap((key) => [[key], ...pathsOf(childOf(value, key)).map((path) => [key, ...path])]);

function replaced(value, [key, ...rest], wrong) {
  const child = rest.length > 0 ? replaced(childOf(value, key), rest, wrong) : wrong;
  if (value instanceof Map) return new Map(value).set(key, child);
  return Array.isArray(value) ? value.with(key, child) : { ...value, [key]: child };
}

/** The calls that threw anything but a PhalanxError, as text: the first for each place that throws. */
export async function rawErrors(call, args) {
  await call(...args);
  const changes = pathsOf(args, [...args.keys()]).flatMap((path) =>
    WRONG.map(([label, wrong]) => ({ path, label, wrong })),
  );
  const random = seededRandom(changes.length);
  const pick = () => changes[Math.floor(random() * changes.length)];
  // The deeper change goes first, since the other may replace what holds it.
  const pairs = Array.from({ length: RANDOM_PAIRS }, () =>
    [pick(), pick()].sort((a, b) => b.path.length - a.path.length),
  );
  const found = new Map();
  for (const trial of [...changes.map((change) => [change]), ...pairs]) {
    const changed = trial.reduce((value, { path, wrong }) => replaced(value, path, wrong), args);
    try {
      await call(...changed);
    } catch (error) {
      if (error instanceof PhalanxError) continue;
      const place = /src\/[^)\n]+/.exec(error.stack)?.[0];
      const given = trial.map(({ path, label }) => `${path.join('.')} = ${label}`).join(', ');
      if (!found.has(place)) found.set(place, `${given}: ${error.message} at ${place}`);
    }
  }
  return [...found.values()];
}
