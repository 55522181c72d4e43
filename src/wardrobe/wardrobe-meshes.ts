// In: a body, and the `slots` option. Out: all meshes, each with its part's name, and the slots' items as parts.
import type { Character } from '../assets/character.js';
import { MAX_HIDABLE_PARTS, partNames, type Mesh } from '../assets/mesh.js';
import { cached } from '../common/cached.js';
import { checkList, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import type { Slot } from './catalogue.js';
import { RigidItems } from './rigid-items.js';
import {
  choiceEntries,
  namedEntries,
  OPERATION,
  type ItemMesh,
  type ItemOptions,
  type WardrobeOptions,
} from './wardrobe-options.js';

/** The values are indices of meshes. */
type MeshesByName = Map<string, Set<number>>;

export class WardrobeMeshes {
  /** The body's meshes, and then the other meshes of each item, which together are one part named `slot/item`. */
  readonly meshes: Mesh[];
  /** The same meshes as they were given. Binding needs their own names, to find their nodes and for its messages. */
  readonly originals: Mesh[];
  readonly slots: readonly Slot[];
  /** The names that stand for whole parts: a part of the body, a slot, or `slot/item`. */
  private readonly byPartName: MeshesByName = new Map();
  /** Those, and the name that each mesh of an item has in its file. */
  private readonly byName: MeshesByName = new Map();
  private readonly bodyParts: readonly string[];
  private readonly rigidItems: RigidItems;

  constructor(
    private readonly body: Character,
    slotOptions: WardrobeOptions['slots'] = {},
  ) {
    this.meshes = [...body.meshes];
    this.originals = [...body.meshes];
    this.bodyParts = partNames(body.meshes);
    this.rigidItems = new RigidItems(body);
    body.meshes.forEach(({ name }, index) => this.addPartName(name, [index]));
    const slots = namedEntries('slots', slotOptions).map(([name, items]) => ({
      name,
      items: choiceEntries(`items in slots.${name}`, items).map(([item, options]) =>
        this.addItem(name, item, options),
      ),
    }));
    // An item may hide one that comes after it.
    const parts = partNames(this.meshes);
    this.slots = slots.map(({ name, items }) => {
      if (!items.some(({ weight }) => weight > 0))
        throw invalidArgument(OPERATION, `some weight in slots.${name}`, 'above 0', 0);
      return {
        name,
        items: items.map((item) => {
          const shows = this.hidableParts(parts, item.meshes);
          const what = `hides of "${name}/${item.name}"`;
          const hidden = this.hidableParts(parts, this.find(what, item.hides, this.byPartName));
          const hides = hidden.filter((part) => !shows.includes(part));
          return { name: item.name, weight: item.weight, shows, hides };
        }),
      };
    });
  }

  /** The indices of the meshes that some names stand for. */
  find(what: string, names: readonly string[], byName = this.byName): number[] {
    return checkList(OPERATION, what, names).flatMap((name) => {
      const found = byName.get(name);
      if (found) return [...found];
      throw unknownName(OPERATION, 'part, slot or item', name, this.body.name, [...byName.keys()]);
    });
  }

  private addItem(
    slot: string,
    name: string,
    given: ItemOptions['meshes'] | ItemOptions,
  ): { name: string; meshes: number[]; hides: readonly string[]; weight: number } {
    const what = `slots.${slot}.${name}`;
    const options = isItemOptions(given) ? given : { meshes: given };
    checkOptions(OPERATION, options, ['meshes', 'joint', 'offset', 'hides', 'weight']);
    const place = this.placer(what, options);
    const part = `${slot}/${name}`;
    const meshes = [options.meshes]
      .flat()
      .flatMap((each) => meshesOf(options === given ? `${what}.meshes` : what, each))
      .map(place)
      .flatMap((mesh) => (typeof mesh === 'string' ? this.bodyPart(mesh) : this.addMesh(mesh, part)));
    this.addPartName(slot, meshes);
    this.addPartName(part, meshes);
    const weight = checkNumber(OPERATION, `${what}.weight`, options.weight ?? 1, 0);
    return { name, meshes, hides: options.hides ?? [], weight };
  }

  /** Fixes an item's meshes to its `joint`. Without one, they are left to be bound by name. */
  private placer(what: string, { joint, offset }: ItemOptions): (mesh: Mesh | string) => Mesh | string {
    if (joint === undefined) {
      if (offset === undefined) return (mesh) => mesh;
      throw new PhalanxError('invalid-argument', `${OPERATION}: ${what} has an offset, but no joint.`);
    }
    const fix = this.rigidItems.fixer(what, joint, offset);
    return (mesh) => {
      if (typeof mesh !== 'string') return fix(mesh);
      throw invalidArgument(OPERATION, `${what}.meshes`, 'meshes or characters, since it has a joint', mesh);
    };
  }

  private bodyPart(name: string): number[] {
    if (!this.bodyParts.includes(name))
      throw unknownName(OPERATION, 'part', name, this.body.name, this.bodyParts);
    return this.body.meshes.flatMap((mesh, index) => (mesh.name === name ? index : []));
  }

  private addMesh(mesh: Mesh, part: string): number[] {
    if (this.body.meshes.includes(mesh)) return this.bodyPart(mesh.name);
    if (this.bodyParts.includes(part)) {
      throw new PhalanxError(
        'invalid-argument',
        `${OPERATION}: ${this.body.name} already has a part named "${part}". Rename the slot or the item.`,
      );
    }
    const index = this.meshes.push({ ...mesh, name: part }) - 1;
    this.originals.push(mesh);
    addName(this.byName, mesh.name, [index]);
    return [index];
  }

  private addPartName(name: string, meshes: readonly number[]): void {
    addName(this.byPartName, name, meshes);
    addName(this.byName, name, meshes);
  }

  private hidableParts(parts: readonly string[], meshes: readonly number[]): number[] {
    return [...new Set(meshes.map((mesh) => this.meshes[mesh].name))].map((name) => {
      const part = parts.indexOf(name);
      if (part < MAX_HIDABLE_PARTS) return part;
      throw new PhalanxError(
        'limit-exceeded',
        `${OPERATION}: "${name}" is part ${part + 1} of ${parts.length}, counting the body's, and only the first ` +
          `${MAX_HIDABLE_PARTS} can be hidden. Leave out unused parts with createCharacter, or use a second crowd.`,
      );
    });
  }
}

function addName(byName: MeshesByName, name: string, meshes: readonly number[]): void {
  const known = cached(byName, name, () => new Set<number>());
  for (const mesh of meshes) known.add(mesh);
}

/** A character has `meshes` too, but it also has a skeleton. */
function isItemOptions(given: unknown): given is ItemOptions {
  return Object.prototype.toString.call(given) === '[object Object]' && !('skeleton' in (given as object));
}

function meshesOf(what: string, given: ItemMesh): readonly (Mesh | string)[] {
  if (typeof given === 'string' || (given as Mesh)?.skin) return [given as Mesh | string];
  const { meshes, name } = (given ?? {}) as Character;
  if (!Array.isArray(meshes))
    throw invalidArgument(
      OPERATION,
      what,
      "a part's name, a mesh, an awaited character or a list of those",
      given,
    );
  const shown = meshes.filter((mesh) => !mesh.hidden);
  if (shown.length > 0) return shown;
  throw new PhalanxError(
    'invalid-argument',
    `${OPERATION}: ${what} is ${name}, which has no mesh to show. For an item that shows nothing, give [].`,
  );
}
