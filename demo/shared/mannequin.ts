import { createCharacter, loadCharacter, type Character } from 'phalanx-gpu';

// tools/demo-assets.ts puts the files there.
const URLS = import.meta.glob<string>('../../.cache/demo-assets/*.glb', {
  query: '?url',
  import: 'default',
  eager: true,
  exhaustive: true,
});

export const MANNEQUIN_BODY = 'mannequin.glb';
/** The file that holds each clip. */
export const MANNEQUIN_CLIPS = {
  idle: 'idle.glb',
  walk: 'walk.glb',
  run: 'run.glb',
  jump: 'jump-up.glb',
  fall: 'jump-loop.glb',
  land: 'jump-down.glb',
  roll: 'jump-forward.glb',
};
export const MANNEQUIN_FILES = [MANNEQUIN_BODY, ...Object.values(MANNEQUIN_CLIPS)];

/** Where one of `MANNEQUIN_FILES` is served. */
export function mannequinUrl(file: string): URL {
  const url = URLS[`../../.cache/demo-assets/${file}`];
  if (!url) throw new Error(`The demo's ${file} was not fetched from npm. Run npm start again when online.`);
  return new URL(url, location.href);
}

/** Its body is repainted white and its joints dark, so that a tint gives its colour. */
const PAINT = [
  [0.9, 0.9, 0.9, 1],
  [0.12, 0.12, 0.14, 1],
];

/** Quaternius's mannequin, with the clips idle, walk, run, jump, fall, land and roll. */
export async function loadMannequin(): Promise<Character> {
  const [body, ...motions] = await Promise.all(
    MANNEQUIN_FILES.map((file) => loadCharacter(mannequinUrl(file).href)),
  );
  const meshes = body.meshes.map((mesh, index) => ({
    ...mesh,
    material: { ...mesh.material, baseColor: PAINT[index], doubleSided: false },
  }));
  const character = createCharacter({ name: 'mannequin', skeleton: body.skeleton, meshes });
  Object.keys(MANNEQUIN_CLIPS).forEach((name, index) => {
    const { clips } = motions[index];
    character.clips.add('', [{ ...clips.get(clips.names[0]), name }]);
  });
  return character;
}
