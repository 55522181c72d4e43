import { createCharacter, createClip, createMesh, createSkeleton } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { TRIANGLE } from '../import/support/gltf-builder.js';
import { failure } from '../import/support/posed.js';

const newSkeleton = () => createSkeleton({ name: 'stick', joints: [{ name: 'root' }] });
const skeleton = newSkeleton();
const mesh = createMesh({ skeleton, name: 'flag', positions: TRIANGLE, joint: 0 });
const clip = createClip({ name: 'still', skeleton, tracks: [] });

test('joins the parts, in lists of its own', () => {
  const meshes = [mesh];
  const character = createCharacter({ skeleton, meshes, clips: [clip] });
  meshes.pop();
  expect(character).toMatchObject({ name: 'stick', meshes: [mesh], warnings: [] });
  expect(character.clips.get('still')).toBe(clip);
  expect(createCharacter({ skeleton, clips: character.clips }).clips).not.toBe(character.clips);
});

test.each([
  [/a Skeleton/, { meshes: [mesh] }],
  [/meshes must be a list/, { skeleton, meshes: mesh }],
  [/meshes must be a list/, { skeleton, meshes: [null] }],
  [/name must be some text/, { skeleton, name: 5 }],
  [/Did you mean "meshes"/, { skeleton, mesh }],
])('refuses with %s', (message, options) => {
  expect(() => createCharacter(options)).toThrow(
    expect.objectContaining(failure('invalid-argument', message)),
  );
});
