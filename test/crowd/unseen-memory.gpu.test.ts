// A crowd like the demo's army. With several pages, its blend lists are packed and its world transforms are only lifts.
import {
  blend2,
  blendSpace1D,
  clip,
  createCharacter,
  createEngine,
  createHeightfield,
  lookAt,
  oneShot,
  proportions,
  springBones,
  standOnGround,
} from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { maxDifference } from '../support/numbers.js';
import { randomRig } from '../support/random-rig.js';
import { seededRandom } from '../support/random.js';
import { boxMesh, lookAt as viewOf } from './fixtures.js';

const gpu = useDevice();
const { skeleton, clips } = randomRig({ jointCount: 8, stretch: 0 }).character;
const { names, parents } = skeleton;
const character = createCharacter({ skeleton, meshes: [boxMesh(skeleton, 'box', names[0], [2, 2, 2])] });
for (const [name, each] of clips.entries()) character.clips.set(name, each);
const [leaf, limb] = [names[7], names[parents[7]]];
const mask = { subtrees: [limb] };
const move = blendSpace1D('speed', [[0, clip('clip0')], [1, clip('clip1')]]); // prettier-ignore
const graph = oneShot('cheer', blend2('armed', move, clip('clip0'), { mask }), clip('clip1'), {
  fadeIn: 0.3,
  fadeOut: 0.3,
  mask,
});
const heights = Float32Array.of(0, 3, -2, 5);
const ground = createHeightfield({ heights, columns: 2, cellSize: 200, origin: [0, 0] });

async function createArmy(pageBytes, modifiers, maxVisible) {
  const engine = await createEngine({ device: gpu.device, pageBytes });
  const crowd = await engine.createCrowd({ character, graph, modifiers, maxVisible });
  await crowd.drawing.prepare();
  const enlist = (count) => {
    const indices = Array.from({ length: count }, (_, index) => crowd.count + index);
    const ids = crowd.spawnMany(count, {
      position: indices.flatMap((i) => [i % 200, 0, Math.floor(i / 200)]),
    });
    crowd.parameter('speed').set(ids, 0.5);
    return ids;
  };
  return { engine, crowd, enlist };
}

test('an unseen character with springs, inputs and a tint takes under 200 bytes', async () => {
  const modifiers = [
    standOnGround({ ground }),
    proportions({ groups: { limb: [limb] } }),
    lookAt({ joints: { [limb]: 1 }, halfLife: 0.1, forward: [0, 0, 1] }),
    springBones({ chains: [limb] }),
  ];
  const { engine, crowd, enlist } = await createArmy(2 ** 19, modifiers, 100);
  const totals = [];
  for (let batch = 0; batch < 2; batch++) {
    const ids = enlist(5000);
    crowd.setTint(ids, [1, 0, 0]);
    crowd.modifier('proportions').set(ids, 'limb', 1.1);
    crowd.modifier('springBones').setActive(ids, true);
    if (batch === 0) crowd.modifier('lookAt').setTarget(ids.subarray(0, 100), [0, 0, 0]);
    const busy = ids.filter((_, index) => index % 50 === 0);
    crowd.parameter('armed').set(busy, 1);
    crowd.oneShot('cheer').fire(busy);
    for (let frame = 0; frame < 2; frame++)
      engine.update(0.05, { views: [viewOf([5, 8, 5], [5, 0, 5.001])] });
    const { posed, memory } = await engine.readStats();
    expect(posed).toBeGreaterThan(0);
    totals.push(memory.total);
  }
  expect((totals[1] - totals[0]) / 5000).toBeLessThan(200);
  engine.destroy();
});

test('a random script gives the same poses and picks with several pages as with one', async () => {
  const results = [];
  for (const pageBytes of [undefined, 2 ** 17]) {
    const { engine, crowd, enlist } = await createArmy(pageBytes, [standOnGround({ ground })]);
    const random = seededRandom(4);
    const some = (share) => crowd.ids().filter(() => random() < share);
    const numbers = [];
    enlist(900);
    for (let step = 0; step < 12; step++) {
      crowd.parameter('armed').set(some(step === 9 ? 1 : 0.03), random());
      crowd.parameter('speed').set(some(step === 2 ? 1 : 0.1), random());
      crowd.oneShot('cheer').fire(some(step === 10 ? 1 : 0.02));
      if (step === 5) crowd.despawn(crowd.ids().slice(400));
      if (step === 3 || step === 7) enlist(300);
      engine.update(0.1);
      numbers.push((await engine.readStats()).posed);
      numbers.push(...(await crowd.readJoints(some(0.1), { joints: [leaf] })));
    }
    const ray = { origin: [150, 50, 1], direction: [0, -1, 0] };
    numbers.push((await crowd.pick(ray)).distance);
    results.push(numbers);
    engine.destroy();
  }
  expect(maxDifference(...results)).toBeLessThan(1e-4);
});
