// A state machine, mocap, root motion and IK together, on real files, as a game would use them.
import {
  blendSpace1D,
  clip,
  loadCharacter,
  measureVelocity,
  retarget,
  stateMachine,
  twoBoneIk,
} from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { jointPosition, maxDifference } from '../support/numbers.js';

describeCorpus('the Knight', () => {
  const gpu = useEngine();

  test('runs at the pace of its feet, reaches for a target, cheers and runs on', async () => {
    const knight = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    const { clips } = await retarget(await loadCharacter(corpusSource('cmu/131_01.bvh')), knight);
    knight.clips.add('mocap', clips);
    const graph = stateMachine({
      start: 'move',
      states: {
        move: blendSpace1D('speed', [
          [0, clip('Idle')],
          [1.4, clip('Walking_A', { velocity: 'auto' })],
          [4, clip('Running_A', { velocity: 'auto' })],
        ]),
        cheer: clip('Cheer', { loop: 'none' }),
      },
      transitions: [
        { from: 'move', to: 'cheer', fade: 0.2 },
        { from: 'cheer', to: 'move', fade: 0.2, switch: 'atEnd', auto: true },
      ],
    });
    const modifiers = [twoBoneIk({ name: 'reach', tip: 'RightHand' })];
    const crowd = await gpu.crowd({ character: knight, graph, rootMotion: true, modifiers });
    const id = crowd.spawn({ position: [0, 0, 0] });
    crowd.setTransform(id, { position: [1, 0, 0] });
    crowd.parameter('speed').set(id, 4);
    gpu.engine.update(2);
    const [, , pace] = measureVelocity(knight.clips.get('Running_A'));
    expect(maxDifference(crowd.position(id), [1, 0, 2 * pace])).toBeLessThan(1e-3);

    const target = [0.6, 1, 2 * pace + 0.3];
    crowd.modifier('reach').setTarget(id, target);
    gpu.engine.update(0);
    const hand = jointPosition(await crowd.readJoints(id), knight.skeleton.joint('RightHand'));
    expect(maxDifference(hand, target)).toBeLessThan(5e-3);

    crowd.travel(id, 'cheer');
    gpu.engine.update(5);
    const standing = knight.clips.get('Cheer').duration - 0.2;
    expect([crowd.state(id), crowd.position(id)[2]]).toEqual([
      'move',
      expect.closeTo((7 - standing) * pace, 3),
    ]);
    expect((await crowd.readVertices(id)).every(Number.isFinite)).toBe(true);
  });
});
