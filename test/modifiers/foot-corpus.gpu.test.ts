import { footPlacement, loadCharacter, locomotion } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { quantile } from '../locomotion/walking.js';
import { useStudio } from '../render/studio.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { saveScreenshot } from '../support/screenshot.js';
import {
  humanLegs,
  joltOf,
  overFrames,
  slideOf,
  spawnTwins,
  speedsNearGround,
  startTurnStop,
  straighteningOf,
  traceLegs,
} from './foot-trace.js';
import { turn, vector, worst } from './posing.js';
import { SLOPE, stairs, STEPS } from './terrain.js';

const gpu = useEngine();
const openStudio = useStudio(gpu);
const PICTURE_SIZE = 768;
const HEADINGS = [0, Math.PI, 1.1];
const HOOVES = ['l', 'r'].flatMap((side) => [
  { root: `front_humerus_${side}`, middle: `front_leg_lower_${side}`, tip: `front_leg_foot_${side}` },
  { root: `back_leg_upper_${side}`, middle: `back_leg_ankle_${side}`, tip: `back_leg_foot_${side}` },
]);

/** For each foot, the indexes in `readVertices` of the vertices that follow it or its toes: `rigid` alone, `all` mostly. */
function verticesOf({ meshes, skeleton }, foot) {
  const isOnFoot = (joint) =>
    joint === skeleton.joint(foot) || (joint >= 0 && isOnFoot(skeleton.parents[joint]));
  const shares = meshes.flatMap(({ joints, weights, skin }) =>
    Array.from({ length: joints.length / 4 }, (_, vertex) =>
      [0, 1, 2, 3].reduce(
        (sum, i) => sum + weights[vertex * 4 + i] * isOnFoot(skin.joints[joints[vertex * 4 + i]]),
        0,
      ),
    ),
  );
  const over = (least) => shares.flatMap((share, vertex) => (share > least ? vertex : []));
  return { rigid: over(0.95), all: over(0.5) };
}

/** The least height above the ground of a foot's vertices, and of points between them, which a step's edge may meet. */
function clearance(vertices, foot, heightAt) {
  const points = foot.map((vertex) => vector(vertices.subarray(vertex * 3, vertex * 3 + 3)));
  const others = points.filter((_, index) => index % Math.ceil(points.length / 24) === 0);
  let least = Infinity;
  for (const a of points)
    for (const b of [a, ...others])
      least = Math.min(least, (a.y + b.y) / 2 - heightAt((a.x + b.x) / 2, (a.z + b.z) / 2));
  return least;
}

/** How far a foot is above or below where it should be. Beside a riser, 1 cm either way along Z is allowed. */
function errorOf(vertices, foot, ground, wanted) {
  const [most, least] = [
    [foot.rigid, -0.01],
    [foot.all, 0.01],
  ].map(([part, shift]) =>
    clearance(vertices, part, (x, z) => ground.heightAt(x, z + (ground === STEPS ? shift : 0))),
  );
  return Math.max(least - wanted, 0) + Math.min(most - wanted, 0);
}

describeCorpus('walking, planted soles stay within 1 cm of the ground', () => {
  test.each([
    ['knight', 'kaykit/Knight.glb', 'Walking_A', 1],
    ['mannequin', 'quaternius/AnimationLibrary_Godot_Standard.gltf', 'Walk_Loop', 1],
    ['robot', 'threejs/RobotExpressive.glb', 'Walking', 0.4],
    ['horse', 'mesh2motion/horse-animations.glb', 'Walk', 1, HOOVES],
  ])(
    '%s',
    async (name, file, clip, scale, legs) => {
      const character = await loadCharacter(corpusSource(file));
      const { add, shoot, renderer } = await openStudio({
        size: PICTURE_SIZE,
        shadows: true,
        background: null,
      });
      const crowd = await add({ character, modifiers: [footPlacement({ ground: SLOPE, legs })] });
      const flat = crowd.spawn({ scale });
      crowd.modifier('footPlacement').setActive(flat, false);
      const feet = (legs?.map(({ tip }) => tip) ?? ['LeftFoot', 'RightFoot']).map((foot) =>
        verticesOf(character, foot),
      );
      const walkers = HEADINGS.map(() => crowd.spawn({ scale }));
      crowd.play([flat, ...walkers], clip, { fade: 0 });
      crowd.setTransform(flat, { position: [100, 0, 0] });

      for (const [label, ground] of Object.entries({ slope: SLOPE, steps: STEPS })) {
        crowd.modifier('footPlacement').configure({ ground });
        const errors = [];
        for (let frame = 0; frame < 20; frame++) {
          HEADINGS.forEach((heading, index) => {
            const x = Math.sin(heading) * (frame / 20 - 1) + (index - 1) * 1.2;
            const z = Math.cos(heading) * (frame / 20 - 1) + (1 - index) * 1.6;
            const rotation = turn([0, 1, 0], heading).toArray();
            crowd.setTransform(walkers[index], { position: [x, ground.heightAt(x, z), z], rotation });
          });
          gpu.engine.update(1 / 20);
          const [level, ...placed] = await Promise.all(
            [flat, ...walkers].map((id) => crowd.readVertices(id)),
          );
          for (const foot of feet) {
            const wanted = clearance(level, foot.rigid, () => 0);
            if (wanted < 0.015)
              errors.push(...placed.map((vertices) => errorOf(vertices, foot, ground, wanted)));
          }
        }
        renderer.setScenery({ ground: { heightfield: ground } });
        const { data } = await shoot({ position: [-9, 2.2, -3], target: [0, 0.8, 0], height: 5.4 });
        await saveScreenshot(`feet-${name}-${label}`, new ImageData(data, PICTURE_SIZE));
        expect(errors.length).toBeGreaterThan(20);
        expect(Math.max(...errors.map(Math.abs))).toBeLessThan(0.01);
      }
    },
    120_000,
  );
});

const MANNEQUIN = 'quaternius/AnimationLibrary_Godot_Standard.gltf';

describeCorpus('through a start, a turn and a stop, locked feet', () => {
  async function walk(file, [idle, ...gaits], speed, { scale = 1, legs, joints, ramp, steps } = {}) {
    const crowd = await gpu.crowd({
      character: await loadCharacter(corpusSource(file)),
      graph: locomotion({ idle, gaits }),
      modifiers: [footPlacement({ lock: true, legs })],
    });
    const ids = spawnTwins(crowd, { scale });
    return traceLegs(crowd, ids, { ...startTurnStop(crowd, ids, speed, ramp), steps, legs: joints });
  }

  test.each([
    ['knight', 'kaykit/Knight.glb', ['Idle', 'Walking_A', 'Running_A'], 0.8],
    ['mannequin', MANNEQUIN, ['Idle_Loop', 'Walk_Loop', 'Jog_Fwd_Loop'], 1.3],
    [
      'robot',
      'threejs/RobotExpressive.glb',
      ['Idle', 'Walking', 'Running'],
      1.2,
      { scale: 0.4, joints: humanLegs('Foot') },
    ],
  ])('of the %s stay put, and are released without a pop or a straight knee', async (_, ...route) => {
    const trace = await walk(...route);
    const [unlocked, locked] = ['animated', 'placed'].map((which) =>
      slideOf(trace, which, 0.01 / (route[3]?.scale ?? 1)),
    );
    expect(unlocked[0]).toBeGreaterThan(0.1);
    expect(locked[0]).toBeLessThan(0.02);
    expect(locked[1]).toBeLessThan(0.1);
    expect(straighteningOf(trace)).toBeLessThan(1e-3);
    for (const part of ['hip', 'knee', 'ankle'])
      expect(joltOf(trace, 'placed', part)).toBeLessThan(joltOf(trace, 'animated', part) + 0.02);
  });

  test.each([
    ['mannequin strolls', MANNEQUIN, ['Idle_Loop', 'Walk_Loop', 'Jog_Fwd_Loop'], 0.5],
    ['mannequin jogs', MANNEQUIN, ['Idle_Loop', 'Walk_Loop', 'Jog_Fwd_Loop'], 4],
    ['knight walks', 'kaykit/Knight.glb', ['Idle', 'Walking_A', 'Running_A'], 0.5],
  ])('stay put while near the ground, as the %s off at once at 30 frames a second', async (_, ...route) => {
    const trace = await walk(...route, { ramp: 1e-6, steps: [1 / 30] });
    const speeds = speedsNearGround(trace, 0.025);
    expect(speeds.length).toBeGreaterThan(50);
    expect(quantile(speeds, 0.5)).toBeLessThan(0.02);
    expect(quantile(speeds, 0.9)).toBeLessThan(0.1);
  });

  // Its hooves are a metre from where it turns about, so they need steps that its clips do not have.
  test('of a horse stay put while they are on the ground', async () => {
    const joints = HOOVES.map(({ root, middle, tip }) => ({
      hip: root,
      knee: middle,
      ankle: tip,
      contact: tip,
    }));
    const trace = await walk('mesh2motion/horse-animations.glb', ['Idle', 'Walk', 'Trot'], 1, {
      legs: HOOVES,
      joints,
    });
    expect(quantile(speedsNearGround(trace, 0.01), 0.9)).toBeLessThan(0.1);
    expect(slideOf(trace, 'placed', 0.01)[0]).toBeLessThan(0.02);
  });
});

describeCorpus('on stairs at 60 frames a second', () => {
  test.each([
    ['knight walks', 'kaykit/Knight.glb', 'Walking_A', 0.7],
    ['knight runs', 'kaykit/Knight.glb', 'Running_A', 3.2],
    ['mannequin jogs', MANNEQUIN, 'Jog_Fwd_Loop', 5],
  ])('no knee flips as the %s up', async (_, file, clip, speed) => {
    const { wgsl, rampAt } = stairs(0.17, 0.32);
    const character = await loadCharacter(corpusSource(file));
    const crowd = await gpu.crowd({ character, modifiers: [footPlacement({ ground: { wgsl } })] });
    const ids = spawnTwins(crowd);
    crowd.play(ids, clip, { fade: 0 });
    const each = (time) => crowd.setTransform(ids, { position: [0, rampAt(0, speed * time), speed * time] });
    const trace = await traceLegs(crowd, ids, { seconds: 2, each });
    const thighOf = ({ placed: { hip, knee } }) => knee.clone().sub(hip);
    const turns = overFrames(trace, (a, b) => (a.time > 0.2 ? thighOf(a).angleTo(thighOf(b)) : []));
    expect(worst(turns)).toBeLessThan(Math.PI / 4);
  });

  test.each([0, Math.PI])(
    'a toe moves under 6 cm a frame, and stays out of the steps (heading %f)',
    async (yaw) => {
      const { wgsl, heightAt, rampAt } = stairs(0.17, 0.32);
      const character = await loadCharacter(corpusSource(MANNEQUIN));
      const crowd = await gpu.crowd({
        character,
        rootMotion: true,
        modifiers: [footPlacement({ ground: { wgsl } })],
      });
      const ids = spawnTwins(crowd, { yaw });
      crowd.play(ids, 'Walk_Loop', { velocity: 'auto', fade: 0 });
      const each = () => {
        const [x, , z] = crowd.position(ids[0]);
        crowd.setTransform(ids, { position: [x, rampAt(x, z), z] });
      };
      const trace = await traceLegs(crowd, ids, { seconds: 4, each });
      expect(
        worst(overFrames(trace, (a, b) => Math.abs(a.placed.contact.y - b.placed.contact.y))),
      ).toBeLessThan(0.06);
      expect(
        worst(overFrames(trace, ({ placed: { contact } }) => heightAt(contact.x, contact.z) - contact.y)),
      ).toBeLessThan(0.01);
    },
  );
});
