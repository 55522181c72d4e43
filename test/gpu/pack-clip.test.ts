import { createClip, createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { packClip } from '../../src/bake/clips/pack-clip.js';
import { characterShape } from '../../src/bake/rig/character-shape.js';

test('tracks whose keys share no times are refused by name once their table would be too large', () => {
  const joints = Array.from({ length: 200 }, (_, joint) => ({ name: `joint${joint}` }));
  const skeleton = createSkeleton({ joints });
  const tracks = joints.map(({ name }, joint) => {
    const times = Array.from({ length: 1000 }, (_, key) => key + joint / 256);
    const values = times.flatMap((time) => [Math.sin(time), 0, 0, Math.cos(time)]);
    return { joint: name, path: 'rotation', times, values };
  });
  const clip = createClip({ name: 'ragged', skeleton, tracks });
  expect(() => packClip('play', clip, characterShape({ skeleton, meshes: [] }), 0)).toThrow(
    /"ragged".* at least 168001 frames of 200 tracks/,
  );
});
