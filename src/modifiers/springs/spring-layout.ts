// In: runs of links, and the user's colliders. Out: the shader's lists, in update order, and its state's size.
import { checkChoice, checkInteger, checkOptions, invalidArgument } from '../../common/check.js';
import { unknownName } from '../../common/suggest.js';
import type { StructValues } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import type { Link, Run } from './spring-chains.js';

/** Points and normals are in the joint's space, and radii in model space. With no joint, both are in world space. */
export type SpringCollider = {
  name?: string;
  joint?: string;
  /** A sphere's centre, a capsule's first end, or a point on a plane. Default [0, 0, 0]. */
  offset?: ArrayLike<number>;
} & (
  | { shape: 'sphere'; radius: number; /** Keeps tails inside the shape. Default false. */ inside?: boolean }
  | {
      shape: 'capsule';
      /** The capsule's other end. */ tail: ArrayLike<number>;
      radius: number;
      inside?: boolean;
    }
  | { shape: 'plane'; /** Toward the free side. Default +Y. */ normal?: ArrayLike<number> }
);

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
  const contacts = new Map(runs.map((run) => [run, shapesOf(rig, run, shapes)]));
  const lists: SpringLayout['lists'] = { Chain: [], Link: [], Collider: [], Contact: [] };
  let state = runs.reduce((total, { links }) => total + links.length * SIZE.link, SIZE.header);
  const reserve = (size: number): number => (state += size) - size;
  // A collider's previous position is stored in the space of a centre, so each centre has a copy of the collider.
  const offsets = new Map<string, number>();

  for (const run of inUpdateOrder(rig, contacts)) {
    const { links, center } = run;
    const firstContact = lists.Contact.length;
    for (const shape of contacts.get(run) ?? []) {
      const key = `${shapes.indexOf(shape)} ${center}`;
      if (!offsets.has(key)) {
        offsets.set(key, reserve(SIZE.collider));
        lists.Collider.push({ ...shape.values, at: offsets.get(key) });
      }
      lists.Contact.push({ at: offsets.get(key), isPlane: shape.values.isPlane, side: shape.side });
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

function shapesOf(rig: ModifierRig, { colliders }: Run, shapes: Shape[]): Shape[] {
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

/** A run comes after its ancestors and, unless that makes a cycle, after the runs that move its colliders. */
function inUpdateOrder(rig: ModifierRig, contacts: Map<Run, Shape[]>): Run[] {
  const { parents } = rig.skeleton;
  const owners = new Map([...contacts.keys()].flatMap((run) => run.links.map(({ joint }) => [joint, run])));
  const runsAbove = (start: number): Run[] => {
    const found = new Set<Run | undefined>();
    for (let joint = start; joint >= 0; joint = parents[joint]) found.add(owners.get(joint));
    return [...found].filter((run) => run !== undefined);
  };
  const waiting = [...contacts].map(([run, shapes]) => ({
    run,
    ancestors: runsAbove(parents[run.links[0].joint]),
    colliderParents: shapes.flatMap(({ values }) => runsAbove(values.joint)).filter((other) => other !== run),
  }));
  const ordered = new Set<Run>();
  const areDone = (runs: Run[]): boolean => runs.every((run) => ordered.has(run));
  while (waiting.length > 0) {
    let next = waiting.findIndex(
      ({ ancestors, colliderParents }) => areDone(ancestors) && areDone(colliderParents),
    );
    if (next < 0) next = waiting.findIndex(({ ancestors }) => areDone(ancestors));
    ordered.add(waiting.splice(next, 1)[0].run);
  }
  return [...ordered];
}
