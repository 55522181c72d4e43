import { addMaterialCurves, createCharacter, createMesh, createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';

const skeleton = createSkeleton({ joints: [{ name: 'body' }] });
const triangle = (name, material) =>
  createMesh({ skeleton, name, joint: 0, positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], material });
const FLASH = { curve: 'flash', property: 'emissive', amount: [1, 0, 0] };
const FADE = { curve: 'fade', property: 'opacity', amount: [-1], from: 1 };
const texture = { bytes: new Uint8Array(1), mimeType: 'image/png' };

function knight() {
  const head = triangle('head', { name: 'skin', curves: [FADE] });
  const meshes = [head, { ...head, name: 'hands' }, triangle('helmet', { name: 'steel' })];
  return createCharacter({ name: 'knight', skeleton, meshes });
}
const curvesOf = ({ meshes }) => meshes.map(({ material }) => material.curves);

test("createMesh keeps a material's colours and variants, and a copy of its curves", () => {
  const given = {
    curves: [structuredClone(FLASH)],
    colors: [{ name: 'cloth', mask: texture, channel: 'g' }],
    variants: { name: 'face', textures: [texture] },
  };
  const { material } = triangle('head', given);
  expect(material).toMatchObject(given);
  given.curves[0].amount[0] = 5;
  expect(material.curves).toEqual([FLASH]);
  expect(triangle('copy', material).material).toEqual(material);
});

test.each([
  [{ curves: FLASH }, 'material.curves must be a list'],
  [{ curves: [{ ...FLASH, curve: '' }] }, 'material.curves[0].curve must be a name'],
  [
    { curves: [FLASH, { ...FLASH, property: 'color' }] },
    "material.curves[1].property must be one of 'baseColor'",
  ],
  [{ curves: [{ ...FLASH, property: 'uvOffset' }] }, 'amount must be 2 numbers'],
  [{ curves: [{ ...FADE, amount: [1e39] }] }, 'amount[0] must be a finite number'],
  [{ curves: [{ ...FADE, from: 1e39 }] }, 'from must be a finite number'],
  [{ curves: [{ ...FADE, form: 1 }] }, 'unknown option "form"'],
  [{ colors: [{ name: 'cloth', channel: 'x' }] }, 'material.colors[0].channel must be one of'],
  [{ colors: [{ name: 'cloth', mask: {} }] }, 'material.colors[0].mask.bytes must be'],
  [{ variants: { name: 'face', textures: [] } }, 'must be a list of at least one texture'],
])('createMesh refuses the material %j', (material, message) => {
  expect(() => triangle('head', material)).toThrow(message);
});

test('addMaterialCurves adds to every material of a copy, and shared materials stay shared', () => {
  const original = knight();
  const copy = addMaterialCurves(original, [FLASH]);
  expect(curvesOf(copy)).toEqual([[FADE, FLASH], [FADE, FLASH], [FLASH]]);
  expect(copy.meshes[1].material).toBe(copy.meshes[0].material);
  expect(copy.clips).toBe(original.clips);
  expect(curvesOf(original)).toEqual([[FADE], [FADE], undefined]);
});

test('addMaterialCurves takes some parts or materials, and refuses names that match nothing', () => {
  const add = (options) => curvesOf(addMaterialCurves(knight(), [FLASH], options));
  expect(add({ parts: ['hands'] })).toEqual([[FADE], [FADE, FLASH], undefined]);
  expect(add({ materials: ['steel'] })).toEqual([[FADE], [FADE], [FLASH]]);
  expect(() => add({ parts: ['hand'] })).toThrow('no part "hand" in knight. Did you mean "hands"?');
  expect(() => add({ materials: 'steel' })).toThrow('materials must be a list');
  expect(() => add({ parts: ['head'], materials: ['steel'] })).toThrow('no mesh of knight is in both');
  expect(() => addMaterialCurves(Promise.resolve(), [FLASH])).toThrow('character must be');
});
