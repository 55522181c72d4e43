// Real gaits, judged by where three.js's mixer puts their feet.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadCharacter, measureVelocity, trimClip } from 'phalanx-gpu';
import { AnimationMixer, PropertyBinding, Vector3 } from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { describe, expect, test } from 'vitest';
import { measureGait, stanceOf } from '../../src/root-motion/measure-gait.js';
import { jointPosition, loadWithThree } from '../import/support/posed.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { maxDifference } from '../support/numbers.js';
import { seededRandom } from '../support/random.js';
import { DEGREE, disguise, frameAfter, randomDisguise, undisguised } from './walker.js';

const SAMPLES = 100;

/** For each file: the joints that touch the ground, its gaits in place, and its idles. */
const FILES = {
  'kaykit/Knight.glb': [['toes.l', 'toes.r'], /^(Walking|Running)/, /^(2H_Melee_|Unarmed_)?Idle/],
  'kaykit/Med_MovementAdvanced.glb': [['toes.l', 'toes.r'], /Walking|Running|Sneaking|Crouching/],
  'quaternius/AnimationLibrary_Godot_Standard.gltf': [
    ['DEF-toe.L', 'DEF-toe.R'],
    /^(Walk|Jog|Sprint|Crouch_Fwd|Push)/,
    /^(?!Swim).*Idle/,
  ],
  'gdquest/mannequiny-0.3.0.glb': [['ball.l', 'ball.r'], /^run$/, /idle$/],
  'threejs/RobotExpressive.glb': [['Foot.L', 'Foot.R'], /^(Walking|Running)$/, /^Idle$/],
  'mesh2motion/horse-animations.glb': [
    ['front_leg_leaf_l', 'front_leg_leaf_r', 'back_leg_leaf_l', 'back_leg_leaf_r'],
    /^(Walk|Trot|Run)$/,
    /^Idle$/,
  ],
  'khronos/Fox.glb': [
    ['b_RightHand_08', 'b_LeftHand_011', 'b_LeftFoot02_018', 'b_RightFoot02_022'],
    /Walk|Run/,
    /Survey/,
  ],
};

/** The positions of some joints, at even times from `start` to `end`. */
function traceWithThree(root, clip, joints, start = 0, end = clip.duration * (1 - 1e-6)) {
  const mixer = new AnimationMixer(root);
  mixer.clipAction(clip).play();
  const nodes = joints.map((name) => root.getObjectByName(PropertyBinding.sanitizeNodeName(name)));
  const frames = Array.from({ length: SAMPLES + 1 }, (_, i) => {
    mixer.setTime(start + ((end - start) * i) / SAMPLES);
    return nodes.map((node) => node.getWorldPosition(new Vector3()));
  });
  mixer.stopAllAction();
  return nodes.map((_, joint) => frames.map((frame) => frame[joint]));
}

/** The velocities of a joint while it is in the lowest fifth of its range, each with its time as a share of the clip. */
function whileLow(path, duration) {
  const heights = path.map(({ y }) => y);
  const limit = 0.8 * Math.min(...heights) + 0.2 * Math.max(...heights);
  return path.slice(1).flatMap((to, i) => {
    const velocity = to
      .clone()
      .sub(path[i])
      .multiplyScalar(SAMPLES / duration);
    return Math.max(to.y, path[i].y) < limit ? [{ share: (i + 0.5) / SAMPLES, velocity }] : [];
  });
}

const meanSlide = (low, [x, z]) =>
  low.reduce((sum, { velocity }) => sum + Math.hypot(velocity.x + x, velocity.z + z), 0) / low.length;

/** By a search of the plane. */
function leastSlide(low) {
  let best = [0, 0];
  for (let step = meanSlide(low, best), round = 0; round < 40; round++, step *= 0.8) {
    const around = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((z) => [best[0] + x * step, best[1] + z * step]));
    best = around.reduce((a, b) => (meanSlide(low, b) < meanSlide(low, a) ? b : a));
  }
  return meanSlide(low, best);
}

const isDown = (stances, seconds, duration) =>
  stances.some(({ start, end }) => (seconds - start + duration) % duration <= end - start);

/** The clip as an exporter writes it with root motion: its top joint travels. */
function travelling(clip, [x, z]) {
  const wrapped = disguise(clip, { prefix: 'Inner' });
  const times = Float32Array.of(0, clip.duration);
  const values = Float32Array.of(0, 0, 0, x * clip.duration, 0, z * clip.duration);
  const target = wrapped.skeleton.joint('InnerAxes');
  const track = { target, path: 'translation', interpolation: 'linear', times, values };
  return { ...wrapped, tracks: [...wrapped.tracks, track] };
}

describeCorpus('real gaits', () => {
  describe.each(Object.entries(FILES))('%s', (file, [toes, gaitNames, idleNames]) => {
    const path = corpusSource(file);
    const clipsOf = async (names) =>
      [...(await loadCharacter(path)).clips].filter(({ name }) => names.test(name));

    test('low feet slide little more than they must, and are mostly in a stance', async () => {
      const gltf = await loadWithThree(readFileSync(path), {
        readBuffer: (uri) => readFileSync(join(dirname(path), uri)),
      });
      const clips = await clipsOf(gaitNames);
      expect(clips).not.toEqual([]);
      for (const clip of clips) {
        const { name, duration } = clip;
        const theirs = gltf.animations.find((animation) => animation.name === name);
        const lows = traceWithThree(gltf.scene, theirs, toes).map((toe) => whileLow(toe, duration));
        const { velocity, yawRate, cycles, contacts } = measureGait(clip);
        const excess = (meanSlide(lows.flat(), velocity) - leastSlide(lows.flat())) / Math.hypot(...velocity);
        expect(excess, name).toBeLessThan(0.03);
        expect([yawRate, cycles], name).toEqual([0, 1]);
        lows.forEach((low, foot) => {
          const planted = low.filter((at) => meanSlide([at], velocity) < 0.4 * Math.hypot(...velocity));
          const inStance = planted.filter(({ share }) => isDown(contacts[foot], share * duration, duration));
          expect(inStance.length, name).toBeGreaterThanOrEqual(0.7 * planted.length);
        });
      }
    });

    test('a gait measures the same in disguise, and when it travels', async () => {
      const random = seededRandom(11);
      for (const clip of await clipsOf(gaitNames)) {
        const plain = measureGait(clip);
        const speed = Math.hypot(...plain.velocity);
        for (const variant of [clip, travelling(clip, plain.velocity)]) {
          const how = randomDisguise(random, 2 * stanceOf(clip.skeleton).hipHeight);

          const { velocity, yawRate, contacts } = measureGait(disguise(variant, how));
          expect(maxDifference(undisguised(velocity, how), plain.velocity) / speed, clip.name).toBeLessThan(
            0.005,
          );
          expect(yawRate).toBe(0);
          const times = (list) => list.flat().flatMap(({ start, end }) => [start, end]);
          expect(
            maxDifference(times(contacts), times(plain.contacts)) / clip.duration,
            clip.name,
          ).toBeLessThan(0.03);
        }
      }
    });

    if (idleNames)
      test('idles stand still', async () => {
        const clips = await clipsOf(idleNames);
        expect(clips).not.toEqual([]);
        for (const clip of clips) {
          const measured = measureGait(clip);
          expect([...measured.velocity, measured.yawRate], clip.name).toEqual([0, 0, 0]);
          expect(measured.clip).toBe(clip);
        }
      });
  });

  test('the rigid legs of a character without a skin walk forward', async () => {
    const { clips } = await loadCharacter(corpusSource('kenney/character.glb'));
    const [walk, idle] = ['walk', 'idle'].map((name) => measureGait(clips.get(name)));
    expect([Math.atan2(...walk.velocity), walk.yawRate, walk.cycles]).toEqual([expect.closeTo(0, 2), 0, 1]);
    expect(walk.velocity[1]).toBeGreaterThan(1);
    expect(idle.velocity).toEqual([0, 0]);
  });

  test('a crawl whose shins swing to the sides goes forward', async () => {
    const { clips } = await loadCharacter(corpusSource('kaykit/Med_MovementAdvanced.glb'));
    expect(Math.atan2(...measureGait(clips.get('Rig_Medium|Crawling')).velocity)).toBeCloseTo(0, 1);
  });

  test('a rig that rests in mid-jump faces the way that it runs', async () => {
    const { skeleton } = await loadCharacter(corpusSource('gdquest/mannequiny-0.3.0.glb'));
    expect(maxDifference(stanceOf(skeleton).forward, [0, 1])).toBeLessThan(1e-3);
    expect(stanceOf(skeleton).hipHeight).toBeGreaterThan(0.8);
  });

  test('a stride that is cut from a capture moves as its hips do, and its toes as in the capture', async () => {
    const path = corpusSource('cmu/131_01.bvh');
    const [capture] = (await loadCharacter(path)).clips;
    const { skeleton, clip } = new BVHLoader().parse(readFileSync(path, 'utf8'));
    const [root] = skeleton.bones;
    const toe = capture.skeleton.names[capture.skeleton.joint('humanoid:LeftToes')];
    for (const start of [4.1, 4.75]) {
      const stride = trimClip(capture, start, start + 1.2);
      const [hips, toes] = traceWithThree(root, clip, [root.name, toe], start, start + 1.2);
      const { x, z } = hips[SAMPLES].clone().sub(hips[0]).divideScalar(1.2);
      expect(maxDifference(measureVelocity(stride), [x, 0, z])).toBeLessThan(1e-3);

      const { clip: inPlace, velocity, yawRate, cycles } = measureGait(stride);
      expect([Math.hypot(...velocity) / Math.hypot(x, z), cycles]).toEqual([expect.closeTo(1, 1), 1]);
      const shares = [0, 0.3, 0.6, 0.9];
      const ours = shares.map((share) =>
        new Vector3(...jointPosition(inPlace, toe, inPlace, share * 1.2)).applyMatrix4(
          frameAfter(velocity, yawRate, share * 1.2),
        ),
      );
      const theirs = shares.map((share) => toes[Math.round(share * SAMPLES)]);
      // The stride is straightened, so only the shape of the path is the same. The figure is 25 units tall.
      const distances = (points) => points.flatMap((a) => points.map((b) => a.distanceTo(b)));
      expect(maxDifference(distances(ours), distances(theirs))).toBeLessThan(0.02);
      expect(Math.abs(Math.atan2(...velocity))).toBeLessThan(5 * DEGREE);
    }
  });

  test.each([
    ['kaykit/Knight.glb', 'Walking_A', [0, 0, 0.7]],
    ['kaykit/Knight.glb', 'Running_Strafe_Left', [3.37, 0, 1.92]],
    ['kaykit/Knight.glb', 'Sit_Chair_Down', [0, 0, 0]],
    ['khronos/Fox.glb', 'Run', [2.26, 0, 157.34]],
    ['kenney/character.glb', 'walk', [0, 0, 1.11]],
  ])('measureVelocity of %s, %s is what the first release gave', async (file, name, released) => {
    const { clips } = await loadCharacter(corpusSource(file));
    expect(maxDifference(measureVelocity(clips.get(name)), released)).toBeLessThan(0.005);
  });

  test.each([
    ['kaykit/Knight.glb', 'Dodge_Forward', 'root'],
    ['kaykit/Knight.glb', 'Dodge_Left', 'root'],
    ['quaternius/AnimationLibrary_Godot_Standard.gltf', 'Roll_RM', 'root'],
    ['gdquest/mannequiny-0.3.0.glb', 'dash', 'Hips'],
    ['cmu/131_01.bvh', '131_01', 'Hips'],
  ])('measureVelocity of %s, %s is how far its body gets', async (file, name, joint) => {
    const character = await loadCharacter(corpusSource(file));
    const clip = character.clips.get(name);
    const [from, to] = [0, clip.duration].map((seconds) => jointPosition(character, joint, clip, seconds));
    const [x, , z] = to.map((value, axis) => (value - from[axis]) / clip.duration);
    expect(Math.hypot(x, z)).toBeGreaterThan(0.5);
    expect(maxDifference(measureVelocity(clip), [x, 0, z])).toBeLessThan(1e-4);
  });
});
