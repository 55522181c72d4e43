// What depends on many invocations working together: pages, culling's atomics, one crowd reading another, and drawing.
import { clip, type Crowd, type CrowdLimits } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { mat4 } from 'wgpu-matrix';
import { blendingCrowd } from '../../blending-crowd.js';
import { DETAIL, tubeHumanoid } from '../../frame/stage.js';
import { walkingHumanoid } from '../../humanoid.js';
import type { Check } from '../check.js';
import { errorAgainstCpuMm, spawnCrowd } from '../poses.js';

/** The palettes of this many fill more than one storage binding of 128 MiB. */
const PAGED_COUNT = 50_000;
const PICTURE_SIZE = 256;
/** Looks along -z, and is wide enough for all the rows of `spawnRows` on that side. */
const WIDE_VIEW = { viewProjection: mat4.perspective(2.6, 1, 0.1, 1000) };

async function readPixels(device: GPUDevice, texture: GPUTexture): Promise<Uint32Array> {
  const bytesPerRow = PICTURE_SIZE * 4;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * PICTURE_SIZE, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [PICTURE_SIZE, PICTURE_SIZE]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint32Array(buffer.getMappedRange().slice(0));
}

/** The length of the first view's draw list for each mesh LOD, in a crowd of one palette page. */
async function readLevelCounts({ engine: { device }, drawing }: Crowd): Promise<number[]> {
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: drawing.levelCount * 4, usage });
  const encoder = device.createCommandEncoder();
  for (let level = 0; level < drawing.levelCount; level++) {
    const { countAt } = drawing.list(0, 0, level);
    encoder.copyBufferToBuffer(drawing.pages[0].lists, countAt * 4, buffer, level * 4, 4);
  }
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return [...new Uint32Array(buffer.getMappedRange())];
}

/** Rows of 100 characters, 1 m apart, that start 20 m from the origin along z, on the side of `sign`. */
function spawnRows(crowd: Crowd, count: number, sign: number): void {
  for (let i = 0; i < count; i++)
    crowd.spawn({ position: [(i % 100) - 50, 0, sign * (20 + Math.floor(i / 100))] });
}

export default {
  async 'frozen characters among others, over two pages'({ device }) {
    const { engine, crowd, ids, verify } = await blendingCrowd(device, walkingHumanoid(), PAGED_COUNT);
    const frozen = ids.filter((_, index) => index % 16 > 0);
    const joints = ['LeftIndexDistal', 'RightToes'];
    crowd.freeze(frozen);
    await engine.sync();
    engine.update(0);
    const first = await crowd.readJoints(frozen, { joints });
    engine.update(0.3);
    const second = await crowd.readJoints(frozen, { joints });
    crowd.unfreeze(frozen.filter((_, index) => index % 5 === 0));
    engine.update(0.3);
    await verify();
    const sample = [...ids].filter((_, index) => index % 499 === 0);
    return {
      againstCpuMm: [await errorAgainstCpuMm(crowd, sample), 2],
      changedNumbers: [first.filter((value, at) => value !== second[at]).length, 0],
    };
  },

  async 'two pages of palettes, posed twice'({ device }) {
    const { engine, crowd, ids, verify } = await blendingCrowd(device, walkingHumanoid(), PAGED_COUNT);
    const sample = [...ids].filter((_, index) => index % 499 === 0 || index === PAGED_COUNT - 1);
    const joints = ['LeftIndexDistal', 'RightToes'];
    const first = await crowd.readJoints(ids, { joints });
    engine.update(0);
    const second = await crowd.readJoints(ids, { joints });
    await verify();
    return {
      againstCpuMm: [await errorAgainstCpuMm(crowd, sample), 2],
      changedNumbers: [first.filter((value, at) => value !== second[at]).length, 0],
    };
  },

  async culling(engine) {
    const [inFront, behind, maxVisible] = [7001, 5003, 3000];
    const crowd = await engine.createCrowd({ character: walkingHumanoid(), graph: clip('walk') });
    spawnRows(crowd, behind, 1);
    spawnRows(crowd, inFront, -1);
    const views = [WIDE_VIEW];
    engine.update(0.1, { views });
    const unlimited = await crowd.readCounts();
    crowd.setLimits({ maxVisible });
    engine.update(0.1, { views });
    const limited = await crowd.readCounts();
    return {
      miscountedCharacters: [Math.abs(unlimited.posed - inFront), 0],
      miscountedAtLimitCharacters: [
        Math.abs(limited.posed - maxVisible) + Math.abs(limited.dropped - (inFront - maxVisible)),
        0,
      ],
    };
  },

  async budgets(engine) {
    const crowd = await engine.createCrowd({ character: walkingHumanoid() });
    spawnRows(crowd, 7001, -1);
    const levels = [
      { minScreenSize: 0.008, triangles: 1000 },
      { minScreenSize: 0, triangles: 10 },
    ];
    crowd.drawing.setLevels(levels);
    const countsWith = (limits: CrowdLimits): Promise<number[]> => {
      crowd.setLimits(limits);
      // Looking away first makes every character new to the view, so that none keeps its last mesh LOD.
      engine.update(0, { views: [{ viewProjection: mat4.perspective(1, 1, 0.1, 1) }] });
      engine.update(0, { views: [WIDE_VIEW] });
      return readLevelCounts(crowd);
    };
    const [near] = await countsWith({});
    const [nearAtLimit, farAtLimit] = await countsWith({ maxVisible: near + 100 });
    const triangleBudget = (near * levels[0].triangles) / 2;
    const counts = await countsWith({ triangleBudget });
    const triangles = counts[0] * levels[0].triangles + counts[1] * levels[1].triangles;
    return {
      misplacedCharacters: [Math.abs(nearAtLimit - near) + Math.abs(farAtLimit - 100), 0],
      trianglesOverBudget: [Math.max(triangles - triangleBudget, 0), 0],
      // The budget leaves room for hysteresis, which no character uses here.
      unusedShareOfBudget: [1 - triangles / triangleBudget, 0.5],
    };
  },

  async attachments(engine) {
    const parents = await spawnCrowd(engine, { graph: clip('walk') });
    const children = await spawnCrowd(engine, { graph: clip('run') });
    children.crowd.setTransform(children.ids, { position: [0, 0.1, 0], scale: 0.3 });
    children.crowd.attach(children.ids, parents.crowd, parents.ids, 'RightHand');
    engine.update(0.4);
    return { againstCpuMm: [await errorAgainstCpuMm(children.crowd, children.ids), 2] };
  },

  async 'the built-in renderer'(engine) {
    const { crowd, ids } = await spawnCrowd(engine, {
      character: tubeHumanoid(DETAIL.low),
      graph: clip('walk'),
    });
    const texture = engine.device.createTexture({
      size: [PICTURE_SIZE, PICTURE_SIZE],
      format: 'rgba8unorm',
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
    const renderer = await createRenderer(engine, texture, { shadows: false });
    await renderer.add(crowd);
    const camera = { position: [0, 4, 14], target: [0, 1, 0] };
    const draw = (): Promise<Uint32Array> => {
      engine.update(0.4);
      renderer.render(camera);
      return readPixels(engine.device, texture);
    };
    const withCrowd = await draw();
    // The spine runs inside the trunk's tube, so the pixel where the CPU puts it must show a character.
    const viewProjection = Array.from(renderer.viewProjection(camera));
    const spinePixels = ids.map((id) => {
      const clipSpace = mat4.multiply(viewProjection, crowd.jointMatrix(id, 'Spine'));
      const [x, y] = [clipSpace[12] / clipSpace[15], -clipSpace[13] / clipSpace[15]];
      const [column, row] = [x, y].map((part) => Math.floor(((part + 1) / 2) * PICTURE_SIZE));
      return Math.max(Math.abs(x), Math.abs(y)) < 1 ? [row * PICTURE_SIZE + column] : [];
    });
    crowd.despawn(ids);
    const empty = await draw();
    return {
      undrawnCharacters: [spinePixels.flat().filter((at) => withCrowd[at] === empty[at]).length, 0],
      // The top eighth of the picture is above every head.
      strayPixels: [
        empty.subarray(0, empty.length / 8).filter((pixel, at) => pixel !== withCrowd[at]).length,
        0,
      ],
    };
  },
} satisfies Record<string, Check>;
