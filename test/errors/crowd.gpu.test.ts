import * as P from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { JOINTS, biped } from '../control/rig.js';
import { TRIANGLE } from '../import/support/gltf-builder.js';
import { useEngine } from '../support/engine.js';
import { rawErrors, whole } from './wrong-values.js';

const gpu = useEngine();
const skeleton = P.createSkeleton({ joints: JOINTS, morphs: ['smile'] });
const meshes = [P.createMesh({ skeleton, name: 'hat', positions: TRIANGLE, joint: 0 })];
const character = whole(P.createCharacter({ skeleton, meshes, clips: biped().clips }));
const X = [1, 0, 0];
const transform = { position: X, rotation: [0, 0, 0, 1], scale: 1 };
const fade = { fade: 0.1, curve: 'smooth' };
const queued = {
  ...fade,
  loop: 'none',
  rootMotion: true,
  section: [0, 'right'],
  speed: 1,
  time: 0,
  velocity: X,
};
const viewProjection = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** `calls` is method name to valid arguments. The engine must go on after each. */
async function rawErrorsOf(object, calls) {
  const found = [];
  for (const [method, args] of Object.entries(calls)) {
    const call = async (...given) => {
      const result = object[method](...given);
      // `finished` resolves only when a clip ends.
      await (method === 'finished' ? Promise.race([result, undefined]) : result);
      gpu.engine.advance(0.01);
    };
    found.push(...(await rawErrors(call, args)).map((text) => `${method}: ${text}`));
  }
  return found;
}

test("a crowd's and an engine's methods throw only PhalanxErrors", async () => {
  const crowd = await gpu.crowd({ character, curves: ['flash'], rootMotion: { apply: false } });
  const carriers = await gpu.crowd({ character });
  const [id, carrier] = [crowd.spawn(), carriers.spawn()];
  const ids = [id];
  const forOne = [
    'has',
    'scale',
    'speed',
    'slot',
    'isActive',
    'freeze',
    'unfreeze',
    'isFrozen',
    'activeClips',
    'playing',
    'finished',
    'attached',
    'snapshot',
  ];
  const calls = {
    ...Object.fromEntries(forOne.map((method) => [method, [id]])),
    ...{ setTransform: [ids, transform], teleport: [ids, transform] },
    ...{ position: [ids, [0, 0, 0]], rotation: [ids, [0, 0, 0, 0]], takeRootMotion: [ids, Array(7).fill(0)] },
    ...{ play: [ids, 'walk', { ...queued, restart: true }], queue: [ids, 'walk', queued], stop: [ids, fade] },
    ...{ pause: [ids], resume: [ids], seek: [ids, [0]], setSpeed: [ids, [1]], setFade: ['walk', 'run', 0.1] },
    ...{ setActive: [ids, true], setSeed: [id, 1], setClips: [ids, character.clips, { fade: 0 }] },
    ...{ setMorph: [ids, 'smile', [1], 1], clearMorph: [ids, 'smile'], setPartVisible: [ids, 'hat', true] },
    ...{ curve: [ids, 'flash'], setCurve: [ids, 'flash', [1], 1], clearCurve: [ids, 'flash'] },
    ...{ setTint: [ids, X], setUserData: [ids, [0, 0, 0, 0]], setVisible: [ids, true] },
    ...{ on: ['event', 'step', () => {}], restore: [crowd.snapshot(id), id] },
    setLimits: [
      {
        animationLod: { blends: 1, joints: 1, modifiers: 1 },
        boundsMargin: 0,
        maxVisible: 9,
        triangleBudget: 99,
      },
    ],
    ...{ attach: [ids, carriers, [carrier], 'arm', { keepScale: true }], detach: [ids] },
    ...{
      jointMatrix: [id, 'arm', [], 'model'],
      readJoints: [ids, { joints: ['arm'], space: 'model' }],
      readVertices: [id],
    },
    pick: [{ origin: [0, 0, 9], direction: [0, 1, 0] }],
    ...{ spawn: [transform], spawnMany: [1, transform], despawn: [[]] },
  };
  const poseOptions = { views: [{ viewProjection, shadow: false }], encoder: undefined };
  expect([
    ...(await rawErrorsOf(crowd, calls)),
    ...(await rawErrorsOf(P, { boundsOf: [whole(crowd), ids], readBounds: [whole(crowd), ids] })),
    ...(await rawErrorsOf(gpu.engine, { advance: [0], pose: [poseOptions] })),
  ]).toEqual([]);
});

test("a graph's and a modifier's handles throw only PhalanxErrors", async () => {
  const pick = P.transition('pick', {
    a: P.timeSeek('seek', P.timeScale('x', P.clip('walk'))),
    b: P.clip('run'),
  });
  const states = { a: P.oneShot('hit', pick, P.clip('attack')), b: P.clip('idle') };
  const graph = P.stateMachine({
    name: 'main',
    states,
    transitions: [{ from: 'a', to: 'b', trigger: 'go' }],
  });
  const modifiers = [
    P.boneOverride({ joint: 'arm', follows: ['chest'] }),
    P.lean({ joints: ['chest'], forward: [0, 0, 1], up: [0, 1, 0] }),
  ];
  const crowd = await gpu.crowd({ character, graph, modifiers });
  const drivers = await gpu.crowd({ character });
  const id = crowd.spawn();
  const ids = [id];
  const aimed = { space: 'model', target: 'target', once: false };
  const [input] = crowd.modifier('lean').inputs;
  const handles = [
    [
      crowd,
      {
        parameter: ['x'],
        oneShot: ['hit'],
        timeSeek: ['seek'],
        transition: ['pick'],
        stateMachine: ['main'],
      },
    ],
    [crowd, { modifier: ['lean'], state: [id], travel: [ids, 'a'] }],
    [crowd.parameter('x'), { set: [ids, [1]], get: [id] }],
    [crowd.parameter('go'), { fire: [ids] }],
    [crowd.oneShot('hit'), { fire: [ids], abort: [ids], fadeOut: [ids], isActive: [id] }],
    [crowd.timeSeek('seek'), { seek: [ids, [0]] }],
    [crowd.transition('pick'), { select: [ids, 'b'], selected: [id] }],
    [
      crowd.stateMachine('main'),
      { start: [ids, 'a', fade], stop: [ids, fade], next: [ids], state: [id], isTravelling: [id] },
    ],
    [crowd.modifier('lean'), { set: [ids, input, 0, { once: false }], reset: [ids, input] }],
    [
      crowd.modifier('boneOverride'),
      {
        ...{
          setTarget: [ids, X, aimed],
          setRotation: [ids, [0, 0, 0, 1], { ...aimed, target: 'rotation' }],
          clearTarget: [ids, 'target'],
        },
        ...{
          followJoint: [ids, 'chest', { offset: X, target: 'target' }],
          setInfluence: [ids, [1], { fade: 0 }],
        },
        ...{ setActive: [ids, true], isActive: [id], influence: [id] },
        setTargetBuffer: [null, { offsets: { target: 0 }, space: 'world', stride: 32 }],
      },
    ],
    [drivers, { drive: [[drivers.spawn()], crowd, ids, 'boneOverride', { rotation: true }] }],
  ];
  const found = [];
  for (const [handle, calls] of handles) found.push(...(await rawErrorsOf(handle, calls)));
  expect(found).toEqual([]);
});

test("createCrowd's options throw only PhalanxErrors", async () => {
  const options = {
    ...{
      character,
      clips: character.clips,
      clipEvents: 'all',
      fixedStep: 0.1,
      mostSteps: 16,
      swapFade: 0,
      modifiers: [],
    },
    ...{ animationLod: false, boundsMargin: 0, maxVisible: 9, triangleBudget: 99, graph: undefined },
    rootMotion: { apply: true, axes: 'xz', facing: 'auto', joint: 'root', yaw: true },
    tickRate: { fullWithin: 1, longestInterval: 0.5 },
  };
  const create = async (given) => (await gpu.engine.createCrowd(given)).destroy();
  expect(await rawErrors(create, [options])).toEqual([]);
});

test.each([[['flash']], [{ flash: 1 }]])('the curves option %j throws only PhalanxErrors', async (curves) => {
  const create = async (given) => (await gpu.engine.createCrowd({ character, curves: given })).destroy();
  expect(await rawErrors(create, [curves])).toEqual([]);
});
