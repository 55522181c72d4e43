// In: runs of links, and the user's colliders. Out: the shader's lists, in the order of work, and its state's size.
import { checkChoice, checkInteger, checkOptions, invalidArgument } from '../../common/check.js';
import { unknownName } from '../../common/suggest.js';
import type { StructValues } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import type { Link, Run } from './spring-chains.js';
import type { SpringCollider } from './spring-options.js';

interface Shape {
  readonly name: string | undefined;
  readonly side: number;
  readonly values: { joint: number; start: number[]; end: number[]; radius: number; isPlane: boolean };
}

export interface SpringLayout {
  readonly lists: { Chain: StructValues[]; Link: Link[]; Collider: StructValues[]; Contact: StructValues[] };
  readonly state: number;
}

/** In vec4s of state. */
const SIZE = { header: 2, link: 3, matrix: 3, collider: 4 };
const SHAPE_OPTIONS = {
  sphere: ['radius', 'inside'],
  capsule: ['radius', 'inside', 'tail'],
  plane: ['normal'],
};

export function layOut(rig: ModifierRig, runs: Run[], colliders: readonly SpringCollider[]): SpringLayout {
  if (!Array.isArray(colliders)) throw invalidArgument(rig.operation, 'colliders', 'a list', colliders);
  const shapes = colliders.map((collider, index) => readShape(rig, collider, `colliders[${index}]`));
  const met = new Map(runs.map((run) => [run, shapesMet(rig, run, shapes)]));
  const lists: SpringLayout['lists'] = { Chain: [], Link: [], Collider: [], Contact: [] };
  let state = runs.reduce((total, { links }) => total + links.length * SIZE.link, SIZE.header);
  const reserve = (size: number): number => (state += size) - size;
  // A collider's past is kept in the space of a centre, so each centre has a copy.
  const places = new Map<string, number>();

  for (const run of inWorkOrder(rig, met)) {
    const { links, center } = run;
    const firstContact = lists.Contact.length;
    for (const shape of met.get(run) ?? []) {
      const key = `${shapes.indexOf(shape)} ${center}`;
      if (!places.has(key)) {
        places.set(key, reserve(SIZE.collider));
        lists.Collider.push({ ...shape.values, at: places.get(key) });
      }
      lists.Contact.push({ at: places.get(key), isPlane: shape.values.isPlane, side: shape.side });
    }
    lists.Chain.push({
      parent: rig.skeleton.parents[links[0].joint],
      firstLink: lists.Link.length,
      endLink: lists.Link.push(...links),
      at: reserve(SIZE.matrix * (center < 0 ? 1 : 2)),
      center,
      firstContact,
      endContact: lists.Contact.length,
      endCollider: lists.Collider.length,
    });
  }
  return { lists, state };
}

function readShape(rig: ModifierRig, collider: SpringCollider, what: string): Shape {
  const shape = checkChoice(rig.operation, `${what}.shape`, collider?.shape, ['sphere', 'capsule', 'plane']);
  checkOptions(`${rig.operation}: ${what}`, collider, [
    'shape',
    'name',
    'joint',
    'offset',
    ...SHAPE_OPTIONS[shape],
  ]);
  const { name } = collider;
  const joint = collider.joint === undefined ? -1 : rig.joint(collider.joint, `${what}.joint`);
  const start = rig.vector(`${what}.offset`, collider.offset ?? [0, 0, 0]);
  if (collider.shape === 'plane') {
    const end = rig.direction(`${what}.normal`, collider.normal ?? [0, 1, 0]);
    return { name, side: 1, values: { joint, start, end, radius: 0, isPlane: true } };
  }
  const end = collider.shape === 'capsule' ? rig.vector(`${what}.tail`, collider.tail) : start;
  const radius = rig.number(`${what}.radius`, collider.radius, 0);
  const side = rig.flag(`${what}.inside`, collider.inside ?? false) ? -1 : 1;
  return { name, side, values: { joint, start, end, radius, isPlane: false } };
}

function shapesMet(rig: ModifierRig, { colliders }: Run, shapes: Shape[]): Shape[] {
  if (colliders === undefined) return shapes;
  if (!Array.isArray(colliders))
    throw invalidArgument(rig.operation, "a chain's colliders", 'a list of names or indexes', colliders);
  return colliders.flatMap((key: string | number) => {
    if (typeof key !== 'string')
      return shapes[checkInteger(rig.operation, "a chain's collider", key, 0, shapes.length - 1)];
    const named = shapes.filter(({ name }) => name === key);
    if (named.length > 0) return named;
    const known = shapes.flatMap(({ name }) => name ?? []);
    throw unknownName(rig.operation, 'collider', key, 'its colliders', known);
  });
}

/** A run comes after those that it hangs from and, unless that makes a circle, those that carry its colliders. */
function inWorkOrder(rig: ModifierRig, met: Map<Run, Shape[]>): Run[] {
  const { parents } = rig.skeleton;
  const owners = new Map([...met.keys()].flatMap((run) => run.links.map(({ joint }) => [joint, run])));
  const runsAbove = (start: number): Run[] => {
    const found = new Set<Run | undefined>();
    for (let joint = start; joint >= 0; joint = parents[joint]) found.add(owners.get(joint));
    return [...found].filter((run) => run !== undefined);
  };
  const waiting = [...met].map(([run, shapes]) => ({
    run,
    supports: runsAbove(parents[run.links[0].joint]),
    carriers: shapes.flatMap(({ values }) => runsAbove(values.joint)).filter((other) => other !== run),
  }));
  const ordered = new Set<Run>();
  const areDone = (runs: Run[]): boolean => runs.every((run) => ordered.has(run));
  while (waiting.length > 0) {
    let next = waiting.findIndex(({ supports, carriers }) => areDone(supports) && areDone(carriers));
    if (next < 0) next = waiting.findIndex(({ supports }) => areDone(supports));
    ordered.add(waiting.splice(next, 1)[0].run);
  }
  return [...ordered];
}
