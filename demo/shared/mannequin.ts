import { createCharacter, loadCharacter, type Character } from 'phalanx-gpu';

// tools/demo-assets.ts puts the files there. Each URL is spelled out so that Vite finds it.
const BODY = new URL('../../.cache/demo-assets/mannequin.glb', import.meta.url);
const CLIPS = {
  idle: new URL('../../.cache/demo-assets/idle.glb', import.meta.url),
  walk: new URL('../../.cache/demo-assets/walk.glb', import.meta.url),
  run: new URL('../../.cache/demo-assets/run.glb', import.meta.url),
  jump: new URL('../../.cache/demo-assets/jump-up.glb', import.meta.url),
  fall: new URL('../../.cache/demo-assets/jump-loop.glb', import.meta.url),
  land: new URL('../../.cache/demo-assets/jump-down.glb', import.meta.url),
  roll: new URL('../../.cache/demo-assets/jump-forward.glb', import.meta.url),
};

/** Its body is repainted white and its joints dark, so that a tint gives its colour. */
const PAINT = [
  [0.9, 0.9, 0.9, 1],
  [0.12, 0.12, 0.14, 1],
];

/** Quaternius's mannequin, with the clips idle, walk, run, jump, fall, land and roll. */
export async function loadMannequin(): Promise<Character> {
  const [body, ...motions] = await Promise.all(
    [BODY, ...Object.values(CLIPS)].map((url) => loadCharacter(url.href)),
  );
  const meshes = body.meshes.map((mesh, index) => ({
    ...mesh,
    material: { ...mesh.material, baseColor: PAINT[index], doubleSided: false },
  }));
  const character = createCharacter({ name: 'mannequin', skeleton: body.skeleton, meshes });
  Object.keys(CLIPS).forEach((name, index) => {
    const { clips } = motions[index];
    character.clips.add('', [{ ...clips.get(clips.names[0]), name }]);
  });
  return character;
}
