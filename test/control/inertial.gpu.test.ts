// The inertial curve on the real shaders, by finite differences of the joints' matrices on both sides of each cut.
import {
  add2,
  blend2,
  blendSpace1D,
  boneOverride,
  clip,
  oneShot,
  randomChoice,
  stateMachine,
  transition,
} from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { move, walker } from '../locomotion/walking.js';
import { useEngine } from '../support/engine.js';
import { maxDifference } from '../support/numbers.js';
import { about, steadyCharacter, STEP, velocityOf } from './steady-clips.js';

const gpu = useEngine();
const character = steadyCharacter();
const others = steadyCharacter(35).clips;
const [a, b, c] = ['a', 'b', 'c'].map((name) => clip(name));

const play = (name, fade, curve) => (crowd, id) => crowd.play(id, name, { fade, curve });
const travel = (state, machine) => (crowd, id) => crowd.stateMachine(machine).travel(id, state);
const shot = (command) => (crowd, id) => crowd.oneShot('shot')[command](id);
const select = (input) => (crowd, id) => crowd.transition('pick').select(id, input);
const wait = () => {};

function oneShotCase(options) {
  return (curve) => ({
    graph: oneShot('shot', a, clip('b', { section: [0, 0.9] }), {
      fadeIn: 0.3,
      fadeOut: 0.4,
      curve,
      ...options,
    }),
    script: [
      [0.2, shot('fire')],
      [0.16, shot('fadeOut')],
      [0.13, shot('fire')],
      [0.11, shot('fire')],
      // The shot starts to fade out by itself.
      [0.5, wait],
    ],
  });
}

function layerCase(layer) {
  return (curve) => ({
    graph: layer(transition('pick', { b, c }, { fade: 0.4, curve })),
    script: ['c', 'b'].map((input) => [0.23, select(input)]),
  });
}

/** For a curve: a crowd's options, and a script of [seconds after the last cut, command]. */
const CASES = {
  'play, stop, and the end of a fade': (curve) => ({
    script: [
      [0.5, play('b', 0.3, curve)],
      [0.3, wait],
      [0.2, (crowd, id) => crowd.stop(id, { fade: 0.4, curve })],
    ],
  }),
  'fades that interrupt each other, long after short and short after long': (curve) => ({
    script: [
      [0.5, play('b', 0.2, curve)],
      [0.1, play('c', 1.5, curve)],
      [0.02, play('a', 0.5, curve)],
      [0.31, play('b', 0.25, curve)],
    ],
  }),
  'a fade that interrupts a linear one': (curve) => ({
    start: play('b', 0.4, 'linear'),
    script: [[0.25, play('c', 0.3, curve)]],
  }),
  'a queued clip, after a cycle of a loop': (curve) => ({
    start: (crowd, id) => {
      crowd.play(id, 'shake');
      crowd.queue(id, 'b', { fade: 0.3, curve });
    },
    script: [[1, wait]],
  }),
  'a character that plays fast, and one that plays backward': (curve) => ({
    start: (crowd, id) => crowd.setSpeed(id, 1.5),
    script: [
      [0.3, (crowd, id) => crowd.play(id, 'b', { fade: 0.6, curve, speed: -1, time: 2 })],
      [0.17, play('c', 0.6, curve)],
    ],
  }),
  "setFade's default": (curve) => ({
    start: (crowd) => crowd.setFade('*', '*', 0.3, { curve }),
    script: [
      [0.5, play('b')],
      [0.1, play('c', 0.5)],
    ],
  }),
  "a machine's default, with a fade inside a state that fades": (curve) => ({
    graph: stateMachine({
      name: 'outer',
      states: { a, inner: stateMachine({ name: 'inner', states: { b, c }, fade: 0.4, curve }) },
      transitions: [{ from: 'a', to: 'inner' }],
      fade: 0.5,
      curve,
    }),
    script: [
      [0.3, travel('inner', 'outer')],
      [0.12, travel('c', 'inner')],
      [0.17, travel('a', 'outer')],
    ],
  }),
  "a machine's start and stop, out of a synced blend": (curve) => ({
    graph: stateMachine({ states: { both: blend2(0.3, a, b, { sync: 'phase' }), c } }),
    script: [
      [0.3, (crowd, id) => crowd.stateMachine().start(id, 'c', { fade: 0.4, curve })],
      [0.17, (crowd, id) => crowd.stateMachine().stop(id, { fade: 0.4, curve })],
    ],
  }),
  'a transition that ends as its state does': (curve) => ({
    graph: stateMachine({
      states: { a: clip('a', { section: [0, 1], loop: 'none' }), b },
      transitions: [{ from: 'a', to: 'b', switch: 'atEnd', auto: true, fade: 0.25, curve }],
    }),
    script: [
      [0.75, wait],
      [0.25, wait],
    ],
  }),
  'a fade in a masked layer': layerCase((top) => blend2(0.8, a, top, { mask: { subtrees: ['chest'] } })),
  'a fade in an additive layer': layerCase((top) => add2(0.6, a, top)),
  'an input that resumes while it fades out': (curve) => ({
    graph: transition('pick', { a, b }, { fade: 0.4, curve, resume: ['a'] }),
    script: ['b', 'a'].map((input) => [0.21, select(input)]),
  }),
  'a discrete blend space': (curve) => ({
    graph: blendSpace1D(
      'x',
      [a, b, c].map((node, x) => [x, node]),
      { mode: 'discrete', fade: 0.3, curve },
    ),
    script: [1, 2].map((x) => [0.17, (crowd, id) => crowd.parameter('x').set(id, x)]),
  }),
  'a random choice': (curve) => ({
    graph: randomChoice([clip('shake'), b], {
      weights: [1, 1e-9],
      allowRepeats: false,
      autoAdvance: true,
      fade: 0.3,
      curve,
    }),
    script: [[1, wait]],
  }),
  'a one-shot, reversed both ways and fired again': oneShotCase({}),
  'a masked one-shot': oneShotCase({ mask: { subtrees: ['chest'] } }),
  'an additive one-shot': oneShotCase({ mode: 'add' }),
  'a one-shot that is given its clips': (curve) => ({
    graph: oneShot('shot', a, b, { fadeIn: 0.3, fadeOut: 0.3, curve }),
    script: ['c', 'b'].map((name) => [0.17, (crowd, id) => crowd.oneShot('shot').fire(id, name)]),
  }),
  'out of a gait that leans into a curve, and back': (curve) => ({
    character: walker(),
    graph: transition(
      'pick',
      { move: move({ gaits: ['walk'], lean: 2, turnRate: 1 }), idle: clip('idle') },
      { fade: 0.5, curve },
    ),
    start: (crowd, id) => crowd.setMotion(id, { velocity: [1, 0, 0] }),
    script: [
      [0.3, select('idle')],
      [0.09, select('move')],
    ],
  }),
  'clip swaps, one within another': (curve) => ({
    script: [others, null].map((clips) => [
      0.18,
      (crowd, id) => crowd.setClips(id, clips, { fade: 0.4, curve }),
    ]),
  }),
  "a change to the library, with the crowd's swapCurve": (swapCurve) => {
    const clips = character.clips.clone();
    return { clips, swapFade: 0.3, swapCurve, script: [[0.3, () => clips.set('a', others.get('a'))]] };
  },
  "a modifier's influence": (curve) => ({
    modifiers: [boneOverride({ name: 'hold', joint: 'chest' })],
    start: (crowd, id) => crowd.modifier('hold').setRotation(id, about(1, 70)),
    script: [0, 1, 0.3].map((to) => [
      0.16,
      (crowd, id) => crowd.modifier('hold').setInfluence(id, to, { fade: 0.4, curve }),
    ]),
  }),
};

async function begin({ start, ...options }) {
  const crowd = await gpu.crowd({ character, ...options });
  const id = crowd.spawn();
  if (!options.graph) crowd.play(id, 'a');
  start?.(crowd, id);
  return { crowd, id };
}

/** The largest jumps of pose and of velocity over a case's cuts, and the largest gap between the GPU's pose and the CPU's. */
async function measure({ script, ...options }) {
  const { crowd, id } = await begin(options);
  const worst = { pose: 0, velocity: 0, cpu: 0 };
  const threePoses = async (first) => {
    const poses = [];
    for (const seconds of [first, STEP, STEP]) {
      gpu.engine.update(seconds);
      poses.push(await crowd.readJoints(id));
    }
    const onCpu = crowd.character.skeleton.names.flatMap((name) => crowd.jointMatrix(id, name));
    if (!options.modifiers) worst.cpu = Math.max(worst.cpu, maxDifference(poses[2], onCpu));
    return poses;
  };
  for (const [i, [seconds, command]] of script.entries()) {
    const before = (await threePoses(seconds - (i > 0 ? 4 : 2) * STEP)).reverse();
    command(crowd, id);
    const after = await threePoses(0);
    worst.pose = Math.max(worst.pose, maxDifference(before[0], after[0]));
    worst.velocity = Math.max(
      worst.velocity,
      maxDifference(velocityOf(before, -STEP), velocityOf(after, STEP)),
    );
  }
  return worst;
}

test.each(Object.keys(CASES))('pose and velocity are continuous: %s', async (name) => {
  const { pose, velocity, cpu } = await measure(CASES[name]('inertial'));
  expect(pose).toBeLessThan(1e-4);
  // Joints move at 1 to 5 units a second. The GPU's clock has steps of a microsecond, which allows about 0.02.
  expect(velocity).toBeLessThan(0.03);
  expect(cpu).toBeLessThan(2e-3);
  // The script does meet a cut.
  expect((await measure(CASES[name]('linear'))).velocity).toBeGreaterThan(0.5);
});

test("the 'smooth' curve, which has the same weights, jumps where it interrupts a fade", async () => {
  expect((await measure(CASES['a fade that interrupts a linear one']('smooth'))).velocity).toBeGreaterThan(2);
});

// A snapshot does not hold the fade of a clip swap.
const SAVED_CASES = Object.keys(CASES).filter((name) => !/swap/.test(name));

test.each(SAVED_CASES)('a snapshot in mid-fade gives another crowd the same poses: %s', async (name) => {
  const { script, ...options } = CASES[name]('inertial');
  const { crowd, id } = await begin(options);
  const { crowd: copy } = await begin(options);
  for (const [seconds, command] of script) {
    gpu.engine.advance(seconds);
    command(crowd, id);
  }
  gpu.engine.advance(0.04);
  copy.restore(crowd.snapshot());
  for (const seconds of [0, 0.07, 0.11]) {
    gpu.engine.update(seconds);
    // The copy may run the plain pose kernel where the original does not, and that rounds differently.
    expect(maxDifference(await copy.readJoints(id), await crowd.readJoints(id))).toBeLessThan(1e-5);
  }
});

test('a character that was culled through its cuts shows the same pose as one that was seen', async () => {
  const crowd = await gpu.crowd({ character });
  const ids = [0, 50].map((z) => crowd.spawn({ position: [0, 0, z - 5] }));
  // A camera at the origin that looks along -Z.
  const view = { viewProjection: Float32Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1.0001, -1, 0, 0, -0.1, 0) };
  crowd.play(ids, 'a');
  for (let frame = 0; frame < 20; frame++) {
    if (frame % 7 === 2) crowd.play(ids, ['b', 'c', 'a'][(frame - 2) / 7], { fade: 0.4, curve: 'inertial' });
    gpu.engine.update(1 / 60, { views: [view] });
  }
  expect((await crowd.readCounts()).posed).toBe(1);
  crowd.setTransform(ids[1], { position: [0, 0, -5] });
  gpu.engine.update(1 / 60, { views: [view] });
  expect(crowd.activeClips(ids[1])).toHaveLength(4);
  expect(await crowd.readJoints(ids[1])).toEqual(await crowd.readJoints(ids[0]));
});
