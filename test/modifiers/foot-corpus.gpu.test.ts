import { footPlacement, loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useStudio } from '../render/studio.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { saveScreenshot } from '../support/screenshot.js';
import { turn, vector } from './posing.js';
import { SLOPE, STEPS } from './terrain.js';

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
