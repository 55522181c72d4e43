// In: what is on the workbench. Out: a program that shows it. A file's text enters only through `quote`.
import { hiddenInFile, plainName, type Asset } from '../project/asset.js';
import type { Cast, Motion } from '../project/cast.js';
import type { Fit } from '../stage/fit.js';

export interface Starter {
  readonly cast: Cast;
  readonly graphText: string;
  /** The clip to play in place of the graph. */
  readonly clip?: string;
  readonly rootMotion: boolean;
  readonly count: number;
  /** The values that the user has set. */
  readonly parameters: readonly (readonly [string, number])[];
  /** For a graph that follows `setMotion`. */
  readonly velocity?: readonly number[];
  /** Unknown without WebGPU. */
  readonly fit?: Fit;
}

export const CHARACTER_FOLDER = 'character';
export const motionFolder = ({ prefix }: Motion): string => `motions/${prefix}`;
export const boneMapName = ({ prefix }: Motion): string => `bone-map-${prefix}.json`;
export const playableMotions = ({ motions }: Cast): Motion[] => motions.filter(({ result }) => result);

const quote = (text: string): string => `'${JSON.stringify(text).slice(1, -1).replaceAll("'", "\\'")}'`;
const rounded = (value: number): number => Number(value.toPrecision(4));

function loadLines(variable: string, folder: string, { name, clipFiles }: Asset): string[] {
  const load = `const ${variable} = await loadCharacter(${quote(`${folder}/${plainName(name)}`)});`;
  if (!clipFiles) return [load];
  return [
    load,
    'for (const [name, file] of [',
    ...Object.entries(clipFiles).map(([clip, file]) => `  [${quote(clip)}, ${quote(`${folder}/${file}`)}],`),
    ']) {',
    '  const [clip] = (await loadCharacter(file)).clips;',
    `  ${variable}.clips.set(name, clip);`,
    '}',
  ];
}

export function starterCode({ cast, clip, rootMotion, count, parameters, velocity, fit }: Starter): string {
  const motions = playableMotions(cast);
  const { scale = 1, position = [0, 0, 0], sides = [1, 1.8, 1] } = fit ?? {};
  const size = Math.max(...sides);
  const columns = Math.ceil(Math.sqrt(count));
  const spacing = rounded(size * 1.1);
  const distance = size * (1.2 + columns * 0.9);
  const plus = (value: number): string =>
    value === 0 ? '' : ` ${value < 0 ? '-' : '+'} ${rounded(Math.abs(value))}`;
  const options = [
    'character',
    ...(clip === undefined ? ['graph'] : []),
    ...(rootMotion ? ['rootMotion: true'] : []),
    ...(cast.subject.modifiers.length > 0 ? ['modifiers: character.modifiers'] : []),
  ];
  const lines = [
    `import { createEngine, loadCharacter${motions.length > 0 ? ', retarget' : ''} } from 'phalanx-gpu';`,
    "import { createRenderer } from 'phalanx-gpu/render';",
    ...(clip === undefined ? ["import graph from './graph.json';"] : []),
    ...motions.map(
      (motion, index) => `import boneMap${index + 1} from ${quote(`./${boneMapName(motion)}`)};`,
    ),
    '',
    ...loadLines('character', CHARACTER_FOLDER, cast.subject),
    ...motions.flatMap((motion, index) => [
      '',
      ...loadLines(`motion${index + 1}`, motionFolder(motion), motion.asset),
      `const retargeted${index + 1} = await retarget(motion${index + 1}, character, { boneMap: boneMap${index + 1}${cast.pinFeet ? ', pinFeet: true' : ''} });`,
      `character.clips.add(${quote(motion.prefix)}, retargeted${index + 1}.clips);`,
    ]),
    '',
    'const engine = await createEngine();',
    `const crowd = await engine.createCrowd({ ${options.join(', ')} });`,
    ...(velocity
      ? [`const velocity = [${velocity.map((value) => Number(value.toFixed(3))).join(', ')}];`]
      : []),
    `const count = ${count};`,
    'const columns = Math.ceil(Math.sqrt(count));',
    'for (let i = 0; i < count; i++) {',
    `  const x = ((i % columns) - (columns - 1) / 2) * ${spacing}${plus(position[0])};`,
    `  const z = (Math.floor(i / columns) - (columns - 1) / 2) * ${spacing}${plus(position[2])};`,
    `  const id = crowd.spawn({ position: [x, ${rounded(position[1])}, z]${scale === 1 ? '' : `, scale: ${rounded(scale)}`} });`,
    ...(clip === undefined ? [] : [`  crowd.play(id, ${quote(clip)});`]),
    '  crowd.seek(id, Math.random() * 3);',
    ...[...cast.subject.hiddenParts].map((part) => `  crowd.setPartVisible(id, ${quote(part)}, false);`),
    ...[...hiddenInFile(cast.subject.character)].flatMap((part) =>
      cast.subject.hiddenParts.has(part) ? [] : `  crowd.setPartVisible(id, ${quote(part)}, true);`,
    ),
    ...[...cast.subject.morphs].flatMap(([name, weight]) =>
      weight > 0 ? `  crowd.setMorph(id, ${quote(name)}, ${weight});` : [],
    ),
    ...parameters.map(([name, value]) => `  crowd.parameter(${quote(name)}).set(id, ${value});`),
    ...(velocity ? ['  crowd.setMotion(id, { velocity });'] : []),
    '}',
    '',
    "const canvas = document.querySelector('canvas');",
    'function resize() {',
    '  canvas.width = innerWidth * devicePixelRatio;',
    '  canvas.height = innerHeight * devicePixelRatio;',
    '}',
    'resize();',
    "addEventListener('resize', resize);",
    'const renderer = await createRenderer(engine, canvas);',
    'await renderer.add(crowd);',
    `const camera = { position: [0, ${rounded(distance * 0.4)}, ${rounded(distance)}], target: [0, ${rounded(sides[1] / 2)}, 0] };`,
    '',
    'let last;',
    'requestAnimationFrame(function frame(now) {',
    '  const dt = (now - (last ?? now)) / 1000;',
    '  last = now;',
    '  engine.update(dt);',
    ...(velocity
      ? [
          '  // The camera goes along.',
          '  for (const point of [camera.position, camera.target])',
          '    velocity.forEach((speed, axis) => (point[axis] += speed * dt));',
        ]
      : []),
    '  renderer.render(camera);',
    '  requestAnimationFrame(frame);',
    '});',
  ];
  return `${lines.join('\n')}\n`;
}
