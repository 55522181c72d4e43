import { clip, createWardrobe } from 'phalanx-gpu';
import { COLORS } from '../shared/colors.js';
import { button } from '../shared/controls.js';
import { loadMannequin } from '../shared/mannequin.js';
import { createGarments, pattern } from '../shared/models/garments.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ yaw: 0.3, distance: 7.5 });
const body = await loadMannequin();
const { strawHat, pointedHat, helmet, shirt, vest, trousers, shorts, skirt } = createGarments(body);
const band = (at: number): number => Math.floor(at * 10) % 2;

const character = createWardrobe(body, {
  // An item can also be a character from another file, or the name of one of the body's parts.
  slots: {
    hat: { none: { meshes: [], weight: 2 }, strawHat, pointedHat, helmet },
    top: { shirt, vest },
    legs: { trousers, shorts, skirt },
  },
  colors: {
    skin: {
      parts: [body.meshes[0].name],
      choices: [
        [0.9, 0.62, 0.45],
        [0.6, 0.33, 0.18],
        [0.22, 0.11, 0.06],
      ],
    },
    top: { parts: ['top', 'hat/pointedHat'], choices: COLORS },
    sash: {
      parts: ['top'],
      mask: await pattern((u, v) => Number(Math.abs(u - v - 0.05) < 0.09)),
      choices: [
        [1, 1, 1],
        [0.1, 0.1, 0.1],
      ],
    },
    legs: {
      parts: ['legs'],
      choices: [
        [0.03, 0.06, 0.15],
        [0.1, 0.1, 0.11],
        [0.12, 0.16, 0.06],
      ],
    },
  },
  variants: {
    weave: {
      parts: ['top'],
      textures: {
        plain: await pattern(() => 1),
        stripes: await pattern((u, v) => 1 - 0.45 * band(v)),
        checks: await pattern((u, v) => 1 - 0.3 * (band(u) + band(v))),
      },
    },
  },
});

const crowd = await engine.createCrowd({ character, graph: clip('walk', { randomStart: true }) });
await renderer.add(crowd);
const position = [0, 1, 2].flatMap((row) =>
  [-3, -2, -1, 0, 1, 2].flatMap((file) => [0.35 + file * 1.05 + row * 0.3, 0, 1.2 - row * 1.5]),
);
const ids = crowd.spawnMany(18, { position });

const outfit = crowd.outfit();
let seed = 0;
outfit.randomize(ids);
button('Shuffle', () => outfit.randomize(ids, { seed: ++seed }));
button('Uniform', () => {
  outfit.wear(ids, 'hat', 'helmet');
  outfit.wear(ids, 'legs', 'trousers');
  outfit.setColor(ids, 'top', COLORS[0]);
  outfit.setVariant(ids, 'weave', 'plain');
});

await run();
