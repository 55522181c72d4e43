import { inBatches } from '../gpu-timing.js';
import type { BenchResult, Measurement } from '../scenario.js';
import { median, timeInTurns, type Frame } from '../timing.js';
import { bakedAnimation } from './baked-contender.js';
import { inBabylon, inBuiltIn, inThree } from './phalanx-contenders.js';
import { DETAIL, SIZE, tubeHumanoid, type Contender } from './stage.js';
import { instancedMesh, skinnedMeshes } from './three-contenders.js';

function litPixels({ submitFrame }: Contender): number {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(submitFrame(), 0, 0);
  return context.getImageData(0, 0, SIZE, SIZE).data.filter((red, at) => at % 4 === 0 && red > 16).length;
}

/** Times the contenders in turns, checks that they drew the same crowd, and destroys them. Keys are like `phalanx.frameMs`. */
async function race(byName: Record<string, Contender>): Promise<Record<string, number>> {
  const contenders = Object.entries(byName);
  const work: Record<string, Frame> = {};
  for (const [name, { submitFrame, animate, wait }] of contenders) {
    work[`${name}.frameMs`] = (await inBatches(submitFrame, wait)).time;
    if (animate) work[`${name}.animationMs`] = (await inBatches(animate, wait)).time;
    // One frame on an idle GPU, since in a batch a full queue can hold the main thread up.
    work[`${name}.mainThreadMs`] = async () => {
      const start = performance.now();
      submitFrame();
      const ms = performance.now() - start;
      await wait();
      return ms;
    };
  }
  const times = await timeInTurns(work, { warmUp: 2, rounds: 3, frames: 2 });
  const pixels = contenders.map(([, contender]) => litPixels(contender));
  for (const [, { destroy }] of contenders) await destroy();
  if (!pixels.every((count) => Math.abs(count / pixels[0] - 1) < 0.1)) {
    throw new Error(`The contenders did not draw the same crowd: they covered ${pixels.join(', ')} pixels.`);
  }
  return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
}

function against(peer: string, figures: Record<string, number>, ours = 'phalanx'): Measurement {
  const [ms, baselineMs] = [figures[`${ours}.frameMs`], figures[`${peer}.frameMs`]];
  return { ms, baselineMs, ratio: baselineMs / ms };
}

/** Our frame less its animation, against the baked animation's whole frame, which is all drawing. */
function drawingAlone(ours: string, figures: Record<string, number>): Measurement {
  const ms = figures[`${ours}.frameMs`] - figures[`${ours}.animationMs`];
  const baselineMs = figures['babylonBaked.frameMs'];
  return { ms, baselineMs, ratio: baselineMs / ms };
}

export async function raceWholeFrames(device: GPUDevice): Promise<BenchResult> {
  const [character, coarsest] = [tubeHumanoid(DETAIL.low), tubeHumanoid(DETAIL.least)];
  const figures = await race({
    phalanx: await inThree(device, character),
    phalanxBuiltIn: await inBuiltIn(device, character),
    phalanxBabylon: await inBabylon(character),
    skinnedMesh: await skinnedMeshes(device, character),
    instancedMesh: instancedMesh(character),
    babylonBaked: await bakedAnimation(character),
  });
  const coarse = await race({
    phalanx: await inThree(device, coarsest),
    skinnedMesh: await skinnedMeshes(device, coarsest),
  });
  const [triangles, fewest] = [character, coarsest].map(({ meshes }) => meshes[0].indices.length / 3);
  return {
    ...against('skinnedMesh', figures),
    variants: {
      [`${fewest} triangles each`]: against('skinnedMesh', coarse),
      'in the built-in renderer': against('skinnedMesh', figures, 'phalanxBuiltIn'),
      'in Babylon.js': against('skinnedMesh', figures, 'phalanxBabylon'),
      'against @three.ez/instanced-mesh': against('instancedMesh', figures),
      "against Babylon.js's baked animation": against('babylonBaked', figures),
      'drawing alone in three.js, against the baked animation': drawingAlone('phalanx', figures),
      'drawing alone in the built-in renderer, against the same': drawingAlone('phalanxBuiltIn', figures),
      'drawing alone in Babylon.js, against the same': drawingAlone('phalanxBabylon', figures),
    },
    figures,
    notes: [
      `${character.skeleton.jointCount} joints and ${triangles} triangles each, at ${SIZE} × ${SIZE}, with no LOD and no shadows.`,
      'Phalanx draws in three.js unless a variant says otherwise. The built-in renderer shades with PBR, and the others with Lambert.',
      '@three.ez/instanced-mesh draws with WebGL, since it has no WebGPU build.',
      "Babylon.js's baked animation does less: one clip, at the nearest baked frame, with no blending.",
    ],
  };
}
