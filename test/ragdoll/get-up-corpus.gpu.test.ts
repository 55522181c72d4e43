import { createClip, loadCharacter, ragdoll } from 'phalanx-gpu';
import { Quaternion, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { farthestApart, runUntilAsleep } from './falling.js';
import { bodyPositions, flat, layDown, track } from './get-up-fixtures.js';
import { HORSE_BODIES } from './horse-bodies.js';

const gpu = useEngine();

async function expectToGetUp(crowd, id, trunk) {
  const lying = await bodyPositions(crowd, id);
  crowd.ragdoll().getUp(id, { fade: 0.5 });
  gpu.engine.update(0);
  expect(farthestApart(lying, await bodyPositions(crowd, id))).toBeLessThan(1e-3);
  const frames = await track(crowd, id, trunk, 0.6);
  const heading = ([hips, head]) => flat(head.clone().sub(hips));
  for (const frame of frames) {
    expect(flat(frame[0]).distanceTo(flat(frames[0][0]))).toBeLessThan(0.02);
    expect(heading(frame).angleTo(heading(frames[0]))).toBeLessThan(0.35);
  }
  const [{ clip }] = crowd.activeClips(id);
  gpu.engine.update(4);
  expect(crowd.ragdoll().isDown(id)).toBe(false);
  return clip;
}

describeCorpus('corpus characters get up', () => {
  test('the Knight, from its back and its front, with its one clip', async () => {
    const character = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    const crowd = await gpu.crowd({ character, modifiers: [ragdoll({ getUp: { faceUp: 'Lie_StandUp' } })] });
    const ids = await layDown(crowd, [-1, 1], {
      position: [0, 0.3, 0],
      before: (ids) => crowd.play(ids, 'Idle'),
    });
    for (const id of ids) {
      expect(await expectToGetUp(crowd, id, ['humanoid:Hips', 'humanoid:Head'])).toBe('Lie_StandUp');
      expect(crowd.playing(id).clip).toBe('Idle');
    }
  });

  test('the horse, from the side that it lies on', async () => {
    const character = await loadCharacter(corpusSource('mesh2motion/horse-animations.glb'));
    const { skeleton } = character;
    const rolled = (side) => new Quaternion().setFromAxisAngle(new Vector3(0, 0, 1), side * 1.5);
    // Each clip tips the whole horse up from one side.
    for (const [name, side] of Object.entries({ fromRight: 1, fromLeft: -1 })) {
      const tracks = [...skeleton.parents.keys()]
        .filter((joint) => skeleton.parents[joint] < 0)
        .map((joint) => {
          const rest = new Quaternion().fromArray(skeleton.rest.rotations, joint * 4);
          const values = [...rolled(side).multiply(rest).toArray(), ...rest.toArray()];
          return { joint: skeleton.names[joint], path: 'rotation', times: [0, 1], values };
        });
      character.clips.set(name, createClip({ name, skeleton, tracks }));
    }
    const getUp = { faceUp: 'fromLeft', faceDown: 'fromRight' };
    const crowd = await gpu.crowd({ character, modifiers: [ragdoll({ bodies: HORSE_BODIES, getUp })] });
    const ids = [1, -1].map((side) => crowd.spawn({ position: [0, 0.6, 0], rotation: rolled(side) }));
    crowd.ragdoll().start(ids);
    await runUntilAsleep(crowd, ids);
    expect(await expectToGetUp(crowd, ids[0], ['hips', 'spine_5'])).toBe('fromRight');
    expect(await expectToGetUp(crowd, ids[1], ['hips', 'spine_5'])).toBe('fromLeft');
  });
});
