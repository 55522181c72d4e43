import { loadCharacter } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test } from 'vitest';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { restPositions } from '../../src/geometry/rest-positions.js';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import {
  axisPoints,
  bodyTransforms,
  DEGREE,
  excessesOf,
  expectSound,
  nearestOf,
  vector,
} from './fit-measures.js';
import { fit } from './fixtures.js';
import { FOX_BODIES, HORSE_BODIES } from './horse-bodies.js';

const CHARACTERS = [
  ['kaykit/Knight.glb', 13, ['Idle', 'Walking_A', 'Running_A', 'Death_A']],
  ['threejs/RobotExpressive.glb', 12, ['Idle', 'Walking', 'Running']],
  ['quaternius/AnimationLibrary_Godot_Standard.gltf', 15, ['Idle_Loop', 'Walk_Loop', 'Sprint_Loop']],
  ['gdquest/mannequiny-0.3.0.glb', 15, ['idle', 'run']],
  ['khronos/cesium_man.gltf', 15, ['animation_0']],
  ['mesh2motion/human-male.glb', 15, []],
  ['mesh2motion/human-sintel.glb', 15, []],
  ['godot-vrm/Godette_vrm_v4.vrm', 15, []],
  ['polygonal-mind/cool_loops.vrm', 15, []],
  ['cmu/01_01.bvh', 15, ['01_01']],
  ['mesh2motion/horse-animations.glb', 17, ['Idle', 'Walk', 'Run'], HORSE_BODIES],
  ['khronos/Fox.glb', 14, ['Walk'], FOX_BODIES],
];
const DOWNS = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]].map(vector); // prettier-ignore
const CARRIED = /Sword|Shield|Cape/;

describeCorpus('ragdolls fitted to corpus characters', () => {
  test.each(CHARACTERS)('%s', async (path, count, clips, listed) => {
    const character = await loadCharacter(corpusSource(path));
    const { skeleton } = character;
    const model = fit(character, { bodies: listed });
    const { bodies, collidingPairs } = model;
    expectSound(model);
    expect(bodies).toHaveLength(count);

    // Laid on a plane on its front, its back or a side, the capsules touch when the mesh does.
    const vertices = character.meshes
      .filter(({ name }) => !CARRIED.test(name))
      .map(restPositions)
      .flatMap((all) =>
        Array.from({ length: all.length / 3 }, (_, i) => new Vector3().fromArray(all, i * 3)),
      );
    const farthest = (down) => vertices.reduce((max, vertex) => Math.max(max, vertex.dot(down)), -Infinity);
    const size = Math.max(...[[0, 1, 0], [0, 0, 1]].map(vector).map((axis) => farthest(axis) + farthest(axis.negate()))); // prettier-ignore
    for (const down of vertices.length > 0 ? DOWNS : []) {
      const reach = bodies.flatMap(({ start, end, radius }) =>
        [start, end].map((cap) => vector(cap).dot(down) + radius),
      );
      const floating = (Math.max(...reach) - farthest(down)) / size;
      expect(floating, `toward ${down.toArray()}`).toBeLessThan(0.03);
      expect(floating, `toward ${down.toArray()}`).toBeGreaterThan(-0.08);
    }

    // Its own clips bend each hinge the way that it allows, and press no pair together.
    for (const clip of clips.map((name) => character.clips.get(name))) {
      for (let frame = 0; frame < 8; frame++) {
        const transforms = bodyTransforms(skeleton, bodies, sampleClip(clip, (clip.duration * frame) / 8));
        excessesOf(bodies, transforms).forEach(({ name, twist }, i) => {
          if (bodies[i + 1].limit.swing[0] === 0)
            expect(twist / DEGREE, `${name} in ${clip.name}`).toBeLessThan(listed ? 35 : 10);
        });
        for (const [a, b, distance] of collidingPairs) {
          const nearest = nearestOf(...[a, b].map((body) => axisPoints(bodies[body], transforms[body])));
          expect(nearest / distance, `${bodies[a].name}, ${bodies[b].name} in ${clip.name}`).toBeGreaterThan(
            0.95,
          );
        }
      }
    }
  });
});
