// Draws a character at each mesh level with the built-in renderer, posed and lit, and compares with the full mesh.
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { createRenderer } from 'phalanx-gpu/render';
import { PLAIN } from '../render/studio.js';

const YAWS = 8;
const POSES = 6;
/** The camera's elevation in radians, and the direction toward the sun: the characters are lit from the front, the side and behind. */
const SHOTS = [
  { elevation: 0.15, sun: [0.4, 0.8, 0.5] },
  { elevation: 0.7, sun: [-0.8, 0.55, -0.2] },
  { elevation: 0.35, sun: [0.3, 0.6, -0.75] },
];
/** The side of a character's square of the picture, in sizes of the character. */
const CELL = 1.5;

const fromHalf = (bits) => (bits < 1024 ? bits : (1024 + (bits & 1023)) * 2 ** ((bits >> 10) - 1)) / 2 ** 24;

/** Draws every character at one level. */
export function forceLevel(crowd, { levels }, level) {
  crowd.drawing.setLevels(levels.map((_, at) => ({ minScreenSize: at < level ? 1e6 : 0, triangles: 0 })));
}

/** Linear rgba, premultiplied. */
async function readPixels(device, texture) {
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const buffer = device.createBuffer({ size: texture.width * texture.height * 8, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: texture.width * 8 }, texture);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const halves = new Uint16Array(buffer.getMappedRange());
  const pixels = new Float32Array(halves.length);
  for (let at = 0; at < halves.length; at++) if (halves[at]) pixels[at] = fromHalf(halves[at] & 0x7fff);
  buffer.destroy();
  return pixels;
}

/** The sums of rgba in each column of characters. */
function sumColumns(pixels, width) {
  const sums = Array.from({ length: YAWS }, () => [0, 0, 0, 0]);
  for (let at = 0; at < pixels.length; at++)
    if (pixels[at]) sums[Math.floor((((at >> 2) % width) * YAWS) / width)][at & 3] += pixels[at];
  return sums;
}

/** Coverage is signed. Colour is the distance between the mean colours, in linear rgb. Both are shares of `full`. */
function difference(sum, full) {
  const mean = ([r, g, b, a]) => [r / a, g / a, b / a];
  const [own, wanted] = [mean(sum), mean(full)];
  const color = Math.hypot(...own.map((value, at) => value - wanted[at])) / Math.hypot(...wanted);
  return { coverage: sum[3] / full[3] - 1, color };
}

const total = (sums) => sums.reduce((a, b) => a.map((value, at) => value + b[at]));

/**
 * A column of the picture is one direction, and a row is one pose.
 *
 * @param sizes Of `drawing.size` on screen, in pixels.
 * @param dress Called with the crowd and each id.
 * @returns For each size and each level but the first, the difference over all directions, and in each of them.
 */
export async function measureLevels(gpu, character, { clips = [], sizes = [16, 32, 64], dress } = {}) {
  const { device, engine } = gpu;
  const crowd = await gpu.crowd({ character, animationLod: false });
  const { geometry } = await acquireGeometry(crowd);
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const targets = sizes.map((size) =>
    device.createTexture({ size: [YAWS, POSES].map((n) => n * CELL * size), format: 'rgba16float', usage }),
  );
  const renderer = await createRenderer(engine, targets[0], {
    ...PLAIN,
    antialias: true,
    toneMapping: 'neutral',
  });
  await renderer.add(crowd);
  const cell = crowd.drawing.size * CELL;
  const sums = sizes.map(() => geometry.levels.map(() => []));

  for (const { elevation, sun } of SHOTS) {
    const [sin, cos] = [Math.sin(elevation), Math.cos(elevation)];
    const ids = Array.from({ length: YAWS * POSES }, (_, at) => {
      const [column, row] = [at % YAWS, Math.floor(at / YAWS)];
      // Each stands at another place within its pixel.
      const x = (column - (YAWS - 1) / 2 + ((at * 0.755) % 1) / 24) * cell;
      const y = (row - POSES / 2 + 0.25 + ((at * 0.57) % 1) / 24) * cell;
      const half = (Math.PI * column) / YAWS;
      const id = crowd.spawn({
        position: [x, y * cos, -y * sin],
        rotation: [0, Math.sin(half), 0, Math.cos(half)],
      });
      const clip = clips[row % clips.length];
      if (clip) {
        crowd.play(id, clip, { fade: 0 });
        crowd.seek(id, (character.clips.get(clip).duration * (row + 0.5)) / POSES);
      }
      dress?.(crowd, id, row);
      return id;
    });
    renderer.setScenery({ sun: { direction: sun } });
    const camera = {
      position: [0, sin * cell * 5, cos * cell * 5],
      target: [0, 0, 0],
      height: POSES * cell,
      far: cell * 10,
    };
    for (const [at, target] of targets.entries()) {
      renderer.setTarget(target);
      for (const level of geometry.levels.keys()) {
        forceLevel(crowd, geometry, level);
        engine.update(0);
        renderer.render(camera);
        const pixels = await readPixels(device, target);
        sums[at][level].push(...sumColumns(pixels, target.width));
      }
    }
    ids.forEach((id) => crowd.despawn(id));
  }
  renderer.destroy();
  targets.forEach((target) => target.destroy());
  return sizes.flatMap((size, at) => {
    const [full, ...coarser] = sums[at];
    return coarser.map((own, index) => ({
      size,
      level: index + 1,
      ...geometry.levels[index + 1],
      ...difference(total(own), total(full)),
      lights: SHOTS.map((_, shot) =>
        difference(...[own, full].map((all) => total(all.slice(shot * YAWS, (shot + 1) * YAWS)))),
      ),
      directions: own.map((sum, direction) => difference(sum, full[direction])),
    }));
  });
}
