import { retarget } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useEngine } from '../support/engine.js';
import { humanoidRig } from '../support/humanoid-rig.js';

const gpu = useEngine();

test.each([
  ['root', 'root', 'rootTravel', 'rigify'],
  ['root', 'hips', 'rootTravel', 'mixamo'],
  ['hips', 'hips', 'travel', 'rigify'],
])(
  'travel on the %s, retargeted to the %s, moves a crowd in proportion',
  async (_from, _to, channel, scheme) => {
    const source = humanoidRig({
      scheme: 'unreal',
      unit: 100,
      motion: (time) => ({ [channel]: [0, 0, 2 * time] }),
    });
    const { character } = humanoidRig({ scheme, randomAxes: true, proportions: { leg: 0.5 }, duration: 0 });
    character.clips.add('run', (await retarget(source.character, character)).clips);
    const crowd = await gpu.crowd({ character, rootMotion: true });
    const id = crowd.spawn({ position: [0, 0, 0] });
    crowd.play(id, 'run/motion');
    gpu.engine.update(3);

    expect([...crowd.position(id)]).toEqual([0, 0, 3].map((value) => expect.closeTo(value, 3)));
    const foot = character.skeleton.joint('LeftFoot') * 16 + 12;
    const joints = await crowd.readJoints(id);
    expect([...joints.subarray(foot, foot + 3)]).toEqual(
      [0.09, 0.08, 3].map((value) => expect.closeTo(value, 2)),
    );
  },
);
