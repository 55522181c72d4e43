import { createCharacter, createMesh, twoBoneIk } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { randomRig, randomRotation } from '../support/random-rig.js';
import { seededRandom } from '../support/random.js';
import { differingPixels, FRONT, puppet, square, useStudio } from './studio.js';

// Small pages, so that these few characters span several.
const gpu = useEngine({ pageBytes: 8192 });
const openStudio = useStudio(gpu);

/** Bounds so wide that every view sees everyone. */
const NO_CULLING = { boundsMargin: 1e5 };

test('hazard: a clip carries the body away from its origin', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square({ half: 0.5 })) });
  crowd.play(crowd.spawn({ position: [-36, 0, 0] }), 'slide');
  const covered = [(await shoot(FRONT, 33)).covered];
  for (let step = 0; step < 6; step++) covered.push((await shoot(FRONT, 1)).covered);
  expect(covered).toEqual([0, 128, 256, 256, 256, 128, 0]);
});

test('characters on several pages are each drawn once, as the crowd grows and shrinks', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square({ half: 1 / 8 })) });
  const place = (at) => [(at % 8) / 2 - 1.75, Math.floor(at / 8) / 2 - 1.75, 0];
  const ids = [];
  for (const count of [0, 1, 10, 64, 20]) {
    crowd.despawn(ids.splice(count));
    while (ids.length < count) {
      ids.push(crowd.spawn({ position: place(ids.length) }));
      crowd.setTint(ids.at(-1), [ids.length % 2, 1, 0]);
    }
    const picture = await shoot();
    expect(picture.covered).toBe(count * 16);
    expect(ids.map((_, at) => picture.at(...place(at))[0])).toEqual(ids.map((_, at) => (at % 2 ? 0 : 255)));
  }
  expect(crowd.drawing.pages.length).toBeGreaterThan(2);
});

test('frozen characters stay where their clip had them, while the camera leaves and others move on', async () => {
  const { add, shoot } = await openStudio();
  const crowd = await add({ character: puppet(square({ half: 1 / 8 })) });
  const place = (at) => [(at % 8) / 2 - 2.75, Math.floor(at / 8) / 2 - 1.75, 0];
  const ids = Array.from({ length: 64 }, (_, at) => crowd.spawn({ position: place(at) }));
  const [frozen, others] = [0, 1].map((side) => ids.filter((_, at) => at % 3 > 0 === !side));
  crowd.play(ids, 'slide');
  crowd.setVisible(others, false);
  const before = await shoot(FRONT, 1);
  crowd.setVisible(others, true);
  crowd.freeze(frozen);
  await gpu.engine.sync();
  expect((await shoot()).covered).toBe(64 * 16);
  expect((await shoot({ ...FRONT, position: [900, 0, 10], target: [900, 0, 0] }, 5)).covered).toBe(0);
  expect([differingPixels(await shoot(), before), before.covered]).toEqual([0, frozen.length * 16]);
});

test.each([1, 2, 3])('with LOD off, culling changes no pixel (seed %i)', async (seed) => {
  const random = seededRandom(seed);
  const within = (reach) => [0, 0, 0].map(() => (random() * 2 - 1) * reach);
  const rig = randomRig({ seed, jointCount: 6, stretch: (seed - 1) * 0.15, swing: 2.5, branching: 0 });
  const { skeleton } = rig;
  const material = { unlit: false, doubleSided: true };
  const meshes = skeleton.names.map((joint) =>
    createMesh({ skeleton, ...square({ joint, half: 0.15, centre: within(0.2), material }) }),
  );
  const character = createCharacter({ skeleton, meshes, clips: rig.character.clips });
  const modifiers = [twoBoneIk({ name: 'reach', tip: 'joint3' })];
  const { add, shoot } = await openStudio({
    ground: { height: -3 },
    shadows: { resolution: 128, cascades: 2, distance: 4 },
  });
  const crowd = await add({ character, modifiers, animationLod: false });
  for (let count = 0; count < 150; count++) {
    const id = crowd.spawn({
      position: within(8),
      rotation: randomRotation(random),
      scale: 0.5 + random() * 1.5,
    });
    crowd.play(id, `clip${count % 2}`, { time: random() });
    if (count % 3 === 0) crowd.modifier('reach').setTarget(id, within(8));
  }

  let culled = 0;
  let covered = 0;
  for (let shot = 0; shot < 8; shot++) {
    const lens = shot % 4 === 3 ? { height: 2 + random() * 4, far: 6 } : { fov: 0.3 + random() * 1.5 };
    const camera = { position: within(3), target: within(3), up: within(1), ...lens };
    crowd.play(crowd.ids()[shot], 'clip0', { fade: 1 });
    crowd.setLimits({ boundsMargin: 0 });
    const withCulling = await shoot(camera, random());
    const counts = await crowd.readCounts();
    culled += crowd.count - counts.drawnByView[0][0];
    covered += withCulling.covered;
    crowd.setLimits(NO_CULLING);
    const without = await shoot(camera);
    expect((await crowd.readCounts()).drawn).toBe(3 * crowd.count);
    expect(differingPixels(withCulling, without), `shot ${shot}`).toBe(0);
  }
  expect(culled).toBeGreaterThan(300);
  expect(covered).toBeGreaterThan(3000);
});
