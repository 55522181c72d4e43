// No skeleton is built in code here, so the code that binds clips can only come with a load.
import { loadCharacter } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { clipBinding } from '../../src/assets/bind-clip.js';
import { arm } from '../import/support/gltf-builder.js';

test('one file needs no binding code, and the next brings it', async () => {
  const first = await loadCharacter(arm().glb());
  expect(clipBinding.binder).toBeUndefined();
  const second = await loadCharacter(arm().glb());
  const [name] = second.clips.names;
  expect(first.clips.add('x', second.clips).get(`x/${name}`).skeleton).toBe(first.skeleton);
});
