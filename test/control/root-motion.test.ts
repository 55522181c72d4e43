import {
  blend2,
  blendSpace1D,
  clip,
  createCharacter,
  createClip,
  createSkeleton,
  loadCharacter,
  measureVelocity,
} from 'phalanx-gpu';
import * as THREE from 'three';
import { afterEach, expect, test, vi } from 'vitest';
import { modelMatrices } from '../../src/assets/pose.js';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { maxDifference } from '../support/numbers.js';
import { biped, gpuPosition, makeClip, round, skeleton, solo, yaw } from './rig.js';

const STEPS = [1 / 240, 1 / 60, 1 / 7, 3];
const moving = (options) => solo({ rootMotion: true, ...options });
afterEach(() => vi.restoreAllMocks());

/** The farthest that any animated joint is from where the clip, played without root motion, has it. */
function worldError({ crowd, id }, original, seconds) {
  crowd.advance(seconds - crowd.time);
  const { parents } = original.skeleton;
  const posed = crowd.controller.source.clips.clips.findLast((candidate) => candidate);
  const [shown, wanted] = [posed, original].map((source) =>
    modelMatrices(parents, sampleClip(source, seconds)),
  );
  const place = new THREE.Matrix4()
    .makeRotationFromQuaternion(new THREE.Quaternion(...crowd.rotation(id)))
    .setPosition(...crowd.position(id));
  const at = (matrices, joint) => new THREE.Vector3().fromArray(matrices, joint * 16 + 12);
  return Math.max(
    ...original.tracks.map(({ target: joint }) =>
      at(shown, joint).applyMatrix4(place).distanceTo(at(wanted, joint)),
    ),
  );
}

test.each(STEPS)(
  'a 1.2 m clip played once travels 1.2 m at steps of %d, and ping-pong comes back',
  (step) => {
    const travel = (options, seconds) => {
      const { crowd, id, run } = moving();
      crowd.play(id, 'walk', options);
      run(seconds, step);
      return crowd.position(id).map(round);
    };
    expect(travel({ loop: 'none' }, 6)).toEqual([0, 0, 1.2]);
    expect(travel({ loop: 'pingPong' }, 6)).toEqual([0, 0, 0]);
    expect(travel({ speed: -1 }, 6.25)).toEqual([0, 0, -7.44]);
    expect(travel({ section: [0.25, 0.5] }, 6)).toEqual([0, 0, 11.52]);
    expect(travel({}, 84)).toEqual([0, 0, 100.8]);
  },
);

test.each(STEPS)('a turning loop at steps of %d ends where its cycles, multiplied out, do', (step) => {
  const { crowd, id, run } = moving();
  crowd.setTransform(id, { position: [5, 0, 0], rotation: yaw(1), scale: 2 });
  crowd.play(id, 'curve');
  run(96, step);
  const expected = new THREE.Matrix4()
    .makeRotationY(1)
    .scale(new THREE.Vector3(2, 2, 2))
    .setPosition(5, 0, 0);
  for (let i = 0; i < 96; i++)
    expected.multiply(new THREE.Matrix4().makeRotationY(0.7).setPosition(0.3, 0, 1));
  expect(maxDifference(crowd.position(id), expected.elements.slice(12, 15))).toBeLessThan(1e-4);
  expect(
    new THREE.Quaternion(...crowd.rotation(id)).angleTo(new THREE.Quaternion(...yaw(1 + 96 * 0.7))),
  ).toBeLessThan(1e-4);
});

test('a synced blend covers the weighted stride in the weighted time; a masked layer moves nobody', () => {
  const gaits = blendSpace1D('x', [
    [0, clip('walk')],
    [1, clip('run')],
  ]);
  const { crowd, id, run } = moving({
    graph: blend2(1, gaits, clip('curve'), { mask: { subtrees: ['chest'] } }),
  });
  crowd.parameter('x').set(id, 0.5);
  run(7.5, 1 / 7);
  expect(crowd.position(id).map(round)).toEqual([0, 0, 16]);
});

test('a fade between clips whose roots face -X and +Z does not drift diagonally', () => {
  const facing = { joint: 'root', path: 'rotation', times: [0], values: yaw(-Math.PI / 2) };
  const { crowd, id, run } = moving({
    character: biped(makeClip('west', 1, { travel: [-1.2, 0, 0], tracks: [facing] })),
  });
  crowd.play(id, 'west');
  run(1);
  crowd.play(id, 'walk', { fade: 1 });
  run(2, 0.3);
  expect([crowd.position(id).map(round), crowd.rotation(id).map(round)]).toEqual([
    [0, 0, 3.6],
    [0, 0, 0, 1],
  ]);
});

test('on a Z-up rig at 100 times scale, the hips carry the character and the bob stays in the pose', () => {
  const skeleton = createSkeleton({
    joints: [
      { name: 'armature', rotation: [-1, 0, 0, 1], scale: [100, 100, 100] },
      { name: 'hips', parent: 'armature', translation: [0, 0, 0.01] },
      { name: 'head', parent: 'hips', translation: [0.001, 0, 0.007] },
      { name: 'tail', parent: 'hips', translation: [0, 0.003, 0] },
      { name: 'foot', parent: 'armature' },
    ],
  });
  const times = [0, 0.5, 1];
  const tracks = [
    { joint: 'hips', path: 'translation', times, values: [0, 0, 0.01, 0, -0.01, 0.011, 0.005, -0.02, 0.01] },
    { joint: 'hips', path: 'rotation', times, values: [0, 0, 0, 1, 0.1, 0, 0.2, 1, 0, 0, 0.4, 1] },
    { joint: 'foot', path: 'translation', times: [0, 1], values: [0, 0, 0, 0.005, -0.02, 0] },
  ];
  const walk = createClip({ name: 'walk', skeleton, tracks });
  const played = moving({
    character: createCharacter({ skeleton, clips: [walk] }),
    graph: clip('walk', { loop: 'none' }),
  });
  for (const time of [0.2, 0.5, 1]) expect(worldError(played, walk, time)).toBeLessThan(1e-3);
  expect(played.crowd.position(played.id).map(round)).toEqual([0.5, 0, 2]);
  expect(played.crowd.rotation(played.id)[1]).toBeCloseTo(0.4 / Math.hypot(0.4, 1), 5);
});

test('axes and yaw can be chosen', () => {
  const character = biped(makeClip('climb', 1, { travel: [1, 2, 3], turn: 1 }));
  const { crowd, id } = solo({ character, rootMotion: { axes: 'yz', yaw: false, joint: 'root' } });
  crowd.play(id, 'climb');
  crowd.advance(2);
  expect([crowd.position(id).map(round), crowd.rotation(id)]).toEqual([
    [0, 4, 6],
    [0, 0, 0, 1],
  ]);
});

test('the game can take the deltas and move the character itself; a seek moves nobody', () => {
  const { crowd, id, run } = solo({ rootMotion: { apply: false } });
  crowd.setTransform(id, { rotation: yaw(Math.PI / 2) });
  crowd.play(id, 'curve');
  run(1, 0.3);
  crowd.seek(id, 0.5);
  expect(crowd.takeRootMotion(id).map(round)).toEqual([1, 0, -0.3, 0.7]);
  expect([crowd.takeRootMotion(id).map(round), crowd.position(id)]).toEqual([
    [0, 0, 0, 0],
    [0, 0, 0],
  ]);
});

test('root motion with nothing that travels is warned of', () => {
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  expect(moving({ graph: clip('idle') }).crowd.warnings).toEqual([
    expect.stringMatching(/no clip .* travels/),
  ]);
  expect(moving({ graph: clip('idle', { velocity: [0, 0, 1] }) }).crowd.warnings).toEqual([]);
  expect(warn).toHaveBeenCalledOnce();
  warn.mockRestore();
});

test.each([
  ['nothing', 1, (crowd, id) => crowd.play(id, 'idle')],
  ['a velocity', 0, (crowd, id) => crowd.play(id, 'idle', { velocity: [0, 0, 1] })],
  ['late clips', 0, (crowd, id) => crowd.clips.add('late', biped().clips) && crowd.play(id, 'idle')],
])(
  'without a graph the warning waits for a clip to play: given %s, it is logged %d times',
  (_, times, start) => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const { crowd, id, run } = moving({
      character: createCharacter({ skeleton, clips: [makeClip('idle', 1)] }),
    });
    run(1);
    start(crowd, id);
    run(1, 0.5);
    expect([warn.mock.calls.length, crowd.warnings.length]).toEqual([times, times]);
    warn.mockRestore();
  },
);

test.each(['walk', 'curve'])(
  'far from the camera, %s ticks seldom, loses nothing and moves smoothly',
  (name) => {
    const [far, near] = [moving({ clipEvents: 'none' }), moving()];
    far.crowd.controller.tickRate.setViewpoints(new Float64Array([0, 0, -300]));
    let ticks = 0;
    let last = [0, 0, 0];
    for (let frame = 0; frame < 600; frame++) {
      for (const { crowd, id } of [far, near]) {
        if (frame % 500 === 0) crowd.play(id, frame < 500 ? name : 'idle');
        crowd.advance(1 / 60);
      }
      ticks += far.crowd.controller.counts.ticked;
      const drawn = gpuPosition(far.crowd, far.id);
      expect(maxDifference(far.crowd.position(far.id), near.crowd.position(near.id))).toBeLessThan(1e-9);
      expect(maxDifference(drawn, near.crowd.position(near.id))).toBeLessThan(0.25);
      expect(maxDifference(drawn, last)).toBeLessThan(frame === 500 ? 0.25 : 0.04);
      last = drawn;
    }
    expect(ticks).toBeLessThan(60);
  },
);

test.each([
  ['evenly', 0, 2],
  ['a tenth of a millimetre off', 1e-4, 600],
])('next to the camera, a root that travels %s is drawn exactly where it is', (_, bump, maxTicks) => {
  const times = Array.from({ length: 28 }, (_, key) => key / 30);
  const along = (time) => 1.4 * time + bump * Math.sin((Math.PI * time) / 0.9);
  const values = times.flatMap((time) => [0, 0, along(time)]);
  const stride = makeClip('stride', 0.9, { tracks: [{ joint: 'root', path: 'translation', times, values }] });
  const { crowd, id } = moving({ character: biped(stride), clipEvents: 'none' });
  crowd.controller.tickRate.setViewpoints(new Float64Array([0, 0, 7]));
  crowd.play(id, 'stride');
  let ticks = 0;
  for (let frame = 1; frame <= 600; frame++) {
    crowd.advance(1 / 60);
    ticks += crowd.controller.counts.ticked;
    const expected = [0, 0, 1.26 * Math.floor(frame / 54) + along((frame % 54) / 60)];
    expect(maxDifference(crowd.position(id), expected)).toBeLessThan(5e-6);
    expect(maxDifference(gpuPosition(crowd, id), expected)).toBeLessThan(5e-6);
  }
  expect(ticks).toBeLessThanOrEqual(maxTicks);
});

test('one that sets off and stops again within a single step is drawn where it stopped', () => {
  const { crowd, id } = moving();
  crowd.play(id, 'attack', { loop: 'none' });
  crowd.queue(id, 'walk', { loop: 'none' });
  crowd.queue(id, 'idle');
  crowd.advance(2);
  expect(maxDifference(crowd.position(id), [0, 0, 1.2])).toBeLessThan(1e-6);
  expect(maxDifference(gpuPosition(crowd, id), [0, 0, 1.2])).toBeLessThan(1e-6);
});

test('a snapshot keeps where a character was, though it is restored where the clip is faster', () => {
  const [saved, loaded] = [1, 3].map((metres) => {
    const tracks = [{ joint: 'root', path: 'translation', times: [0, 1], values: [0, 0, 0, 0, 0, metres] }];
    return moving({ character: biped(makeClip('stride', 1, { tracks })) });
  });
  saved.crowd.play(saved.id, 'stride');
  saved.run(10, 0.1);
  loaded.crowd.restore(saved.crowd.snapshot());
  expect(maxDifference(loaded.crowd.position(saved.id), [0, 0, 10])).toBeLessThan(1e-6);
  loaded.crowd.advance(1);
  expect(maxDifference(loaded.crowd.position(saved.id), [0, 0, 13])).toBeLessThan(1e-6);
});

test.each(['stride', 'walk'])(
  'between the ticks of %s, a snapshot is still replayed to the last bit',
  (name) => {
    const tracks = [{ joint: 'root', path: 'translation', times: [0, 1], values: [0, 0, 0, 0.3, 0, 1.3] }];
    const { crowd, id, run } = moving({ character: biped(makeClip('stride', 1, { tracks })) });
    crowd.controller.tickRate.setViewpoints(new Float64Array([0, 0, -300]));
    crowd.play(id, name);
    for (let trial = 0; trial < 20; trial++) {
      run(0.37, 1 / 60);
      const saved = crowd.snapshot();
      run(3, 1 / 60);
      const expected = crowd.position(id);
      crowd.restore(saved);
      run(3, 1 / 60);
      expect(crowd.position(id)).toEqual(expected);
    }
  },
);

describeCorpus('real clips', () => {
  test.each([
    ['kaykit/Knight.glb', 'Dodge_Left', 0.2],
    ['quaternius/AnimationLibrary_Godot_Standard.gltf', 'Roll_RM', 4.9],
    ['gdquest/mannequiny-0.3.0.glb', 'dash', 3.5],
  ])('%s: %s moves the character, and the body is where the file has it', async (file, name, least) => {
    const character = await loadCharacter(corpusSource(file));
    const original = character.clips.get(name);
    const played = moving({ character, graph: clip(name, { loop: 'none' }) });
    for (const share of [0.31, 0.77, 1])
      expect(worldError(played, original, share * original.duration)).toBeLessThan(0.004);
    expect(Math.hypot(...played.crowd.position(played.id))).toBeGreaterThan(least);
  });

  test('a captured walk is stripped wherever it starts', async () => {
    const character = await loadCharacter(corpusSource('cmu/131_01.bvh'));
    const [walk] = character.clips;
    const { crowd, id } = moving({ character, graph: clip(walk.name, { loop: 'none' }) });
    crowd.advance(100);
    const [from, to] = [0, 100].map((time) => sampleClip(walk, time).translations);
    expect(Math.hypot(...crowd.position(id)) / Math.hypot(to[0] - from[0], to[2] - from[2])).toBeCloseTo(
      1,
      1,
    );
  });

  test('feet that are no children of the hips stay planted while the hips carry the character', async () => {
    const character = await loadCharacter(corpusSource('threejs/RobotExpressive.glb'));
    const played = moving({
      character,
      graph: clip('Death', { loop: 'none' }),
      rootMotion: { joint: 'Body' },
    });
    const death = character.clips.get('Death');
    const foot = character.skeleton.joint('LeftFoot');
    const footZ = (posed) =>
      modelMatrices(character.skeleton.parents, sampleClip(posed, death.duration))[foot * 16 + 14];
    played.run(death.duration);
    const [, , z] = played.crowd.position(played.id);
    expect(z).toBeLessThan(-0.5);
    expect(z + footZ(played.crowd.controller.source.clips.clips[1])).toBeCloseTo(footZ(death), 3);
  });

  test('a run whose ankles dip in mid-air is measured where its toes are down', async () => {
    const files = ['Med_MovementAdvanced', 'Knight'].map((name) => corpusSource(`kaykit/${name}.glb`));
    const [{ clips }, knight] = await Promise.all(files.map((file) => loadCharacter(file)));
    expect(measureVelocity(clips.get('Rig_Medium|Running_HoldingBow'))[2]).toBeGreaterThan(2);
    // Two exports of one strafe.
    const strafes = [clips.get('Rig_Medium|Running_Strafe_Left'), knight.clips.get('Running_Strafe_Left')];
    expect(maxDifference(...strafes.map((strafe) => measureVelocity(strafe)))).toBeLessThan(0.1);
  });

  test('in-place gaits are measured from their feet, and other in-place clips stay put', async () => {
    const knight = await loadCharacter(corpusSource('kaykit/Knight.glb'));
    const [idle, walk, run, back, strafe] = [
      'Idle',
      'Walking_A',
      'Running_A',
      'Walking_Backwards',
      'Running_Strafe_Left',
    ].map((name) => measureVelocity(knight.clips.get(name)));
    expect(idle).toEqual([0, 0, 0]);
    expect([walk[2] > 0.3, run[2] > 2 * walk[2], back[2] < -0.3, Math.abs(walk[0]) < 0.05]).toEqual([
      true,
      true,
      true,
      true,
    ]);
    expect(Math.abs((Math.atan2(strafe[0], strafe[2]) * 180) / Math.PI - 60)).toBeLessThan(10);
    const { crowd, id } = moving({ character: knight });
    const moved = knight.clips.names.filter((name) => {
      crowd.teleport(id, { position: [0, 0, 0], rotation: [0, 0, 0, 1] });
      crowd.play(id, name, { loop: 'none' });
      crowd.advance(4);
      return Math.hypot(...crowd.position(id), crowd.rotation(id)[1]) > 1e-4;
    });
    expect(moved.sort()).toEqual(['Dodge_Backward', 'Dodge_Forward', 'Dodge_Left', 'Dodge_Right']);
    crowd.teleport(id, { position: [0, 0, 0], rotation: [0, 0, 0, 1] });
    crowd.play(id, 'Running_Strafe_Left', { velocity: 'auto' });
    crowd.advance(2);
    expect(
      maxDifference(
        crowd.position(id),
        strafe.map((speed) => speed * 2),
      ),
    ).toBeLessThan(1e-6);
    const fox = await loadCharacter(corpusSource('khronos/Fox.glb'));
    expect(measureVelocity(fox.clips.get('Run'))[2]).toBeGreaterThan(
      measureVelocity(fox.clips.get('Walk'))[2],
    );
  });
});
