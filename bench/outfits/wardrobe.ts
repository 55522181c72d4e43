// The crowds of the `outfits` scenario: the benchmark humanoid, with tubes for clothes.
import { createCharacter, createMesh, type Character, type Crowd, type Engine } from 'phalanx-gpu';
import { tubeMesh, TUBES, type Tubes } from '../frame/stage.js';
import { walkingHumanoid } from '../humanoid.js';

const onBothSides = (joints: readonly string[], radius: number): Tubes =>
  ['Left', 'Right'].map((side) => [joints.map((joint) => side + joint), radius]);

const SLOTS: Readonly<Record<string, Tubes>> = {
  hat: [[['Head', 'Hair0'], 0.16]],
  vest: [[['Hips', 'Spine', 'Chest', 'UpperChest', 'Neck'], 0.17]],
  sleeves: onBothSides(['UpperArm', 'LowerArm', 'Hand'], 0.09),
  shorts: onBothSides(['UpperLeg', 'LowerLeg'], 0.1),
  boots: onBothSides(['LowerLeg', 'Foot', 'Toes'], 0.09),
};
export const SLOT_COUNT = Object.keys(SLOTS).length;
export const ITEMS_PER_SLOT = 8;
const DETAIL = { sides: 16, jointsPerRing: 1 };

/** The items of a slot have the same number of triangles. All but each slot's first are hidden at spawn. */
export function dressedHumanoid(itemsPerSlot: number): Character {
  const { skeleton, clips } = walkingHumanoid(true);
  const body = createMesh({ ...tubeMesh(skeleton, TUBES, DETAIL), name: 'body' });
  const items = Object.entries(SLOTS).flatMap(([slot, tubes]) =>
    Array.from({ length: itemsPerSlot }, (_, item) => {
      const wider: Tubes = tubes.map(([joints, radius]) => [joints, radius * (1 + item / 100)]);
      const mesh = createMesh({ ...tubeMesh(skeleton, wider, DETAIL), name: slot + item, hidden: item > 0 });
      return { ...mesh, material: body.material };
    }),
  );
  return createCharacter({ skeleton, clips, meshes: [body, ...items] });
}

/** Walkers on a grid a metre apart, each in one item of each slot. */
export async function dressedCrowd(engine: Engine, count: number, itemsPerSlot: number): Promise<Crowd> {
  const crowd = await engine.createCrowd({ character: dressedHumanoid(itemsPerSlot) });
  const columns = Math.ceil(Math.sqrt(count));
  for (let index = 0; index < count; index++) {
    const id = crowd.spawn({ position: [(index % columns) - columns / 2, 0, -Math.floor(index / columns)] });
    crowd.play(id, 'walk', { time: index / 7 });
    Object.keys(SLOTS).forEach((slot, at) => {
      crowd.setPartVisible(id, `${slot}0`, false);
      crowd.setPartVisible(id, slot + ((index + at * Math.floor(index / itemsPerSlot)) % itemsPerSlot), true);
    });
  }
  return crowd;
}

/** Looks over the front row at the whole grid. */
export function cameraFor(count: number): { position: number[]; target: number[] } {
  const side = Math.sqrt(count);
  return { position: [0, side * 0.3 + 2, side * 0.3 + 3], target: [0, 0, -side * 0.3] };
}
