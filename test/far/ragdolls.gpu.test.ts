import { ragdoll } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { run, runUntilAsleep, sharedHumanoid } from '../ragdoll/falling.js';
import { useEngine } from '../support/engine.js';
import { COUNT, distance, isShared, probe, readDrawn, viewAtSize } from './fixtures.js';

const gpu = useEngine();

test('a ragdoll never shares a pose: not while it falls, sleeps or is only partly limp', async () => {
  const human = sharedHumanoid();
  const character = { ...human, meshes: [probe(human.skeleton, 'humanoid:Head'), ...human.meshes] };
  const crowd = await gpu.crowd({ character, modifiers: [ragdoll()] });
  await crowd.drawing.prepare();
  const [fallen, limp, other] = crowd.spawnMany(COUNT);
  const draw = () => {
    gpu.engine.update(0, { views: viewAtSize(crowd, 0.01) });
    return readDrawn(crowd, [fallen, limp, other]);
  };
  const sharing = async () => (await draw()).map((drawn) => isShared(crowd, drawn));
  expect(await sharing()).toEqual([true, true, true]);

  crowd.ragdoll().start(fallen, { velocity: [2, 0, 0] });
  crowd.ragdoll().goLimp(limp, 'humanoid:LeftUpperArm');
  expect(await sharing()).toEqual([false, false, true]);
  await runUntilAsleep(crowd, [fallen]);
  expect(await sharing()).toEqual([false, false, true]);
  const head = await crowd.readJoints(fallen, { joints: ['humanoid:Head'] });
  expect(head[13]).toBeLessThan(0.5);
  expect(distance((await draw())[0].points[0], head.slice(12, 15))).toBeLessThan(1e-3);

  crowd.ragdoll().stop(fallen);
  crowd.ragdoll().recover(limp);
  run(gpu.engine, 2);
  expect(await sharing()).toEqual([true, true, true]);
});
