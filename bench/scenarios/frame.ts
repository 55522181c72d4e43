import { bakedAnimation } from '../frame/baked-contender.js';
import { DETAIL, SIZE, tubeHumanoid, type Contender } from '../frame/stage.js';
import { instancedMesh, phalanx, skinnedMeshes } from '../frame/three-contenders.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns, type Frame } from '../timing.js';

function litPixels({ snapshot }: Contender): number {
  const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.drawImage(snapshot(), 0, 0);
  return context.getImageData(0, 0, SIZE, SIZE).data.filter((red, at) => at % 4 === 0 && red > 16).length;
}

/** Times the contenders in turns, checks that they drew the same crowd, and destroys them. */
async function race(byName: Record<string, Contender>): Promise<Record<string, number>> {
  const contenders = Object.entries(byName);
  const work: Record<string, Frame> = {};
  for (const [name, { frame, animate }] of contenders) {
    work[`${name}Frame`] = frame;
    if (animate) work[`${name}Animation`] = animate;
  }
  const times = await timeInTurns(work, { warmUp: 2, rounds: 3, frames: 3 });
  const pixels = contenders.map(([, contender]) => litPixels(contender));
  for (const [, { destroy }] of contenders) await destroy();
  if (!pixels.every((count) => Math.abs(count / pixels[0] - 1) < 0.1)) {
    throw new Error(`The contenders did not draw the same crowd: they covered ${pixels.join(', ')} pixels.`);
  }

  const figures: Record<string, number> = {};
  for (const [name, { animate, mainThreadMs }] of contenders) {
    const whole = median(times[`${name}Frame`]);
    const animation = animate ? median(times[`${name}Animation`]) : 0;
    figures[`${name}FrameMs`] = whole;
    figures[`${name}AnimationMs`] = animation;
    figures[`${name}DrawingMs`] = whole - animation;
    if (mainThreadMs) figures[`${name}MainThreadMs`] = median(mainThreadMs);
  }
  return figures;
}

export default {
  measures: "whole frames, speed over three.js's SkinnedMesh: 2,000 characters, two clips blended",
  target: { atLeast: 3 },
  async run({ device }) {
    const [character, coarsest] = [tubeHumanoid(DETAIL.low), tubeHumanoid(DETAIL.least)];
    const figures = await race({
      phalanx: await phalanx(device, character),
      skinnedMesh: await skinnedMeshes(device, character),
      instancedMesh: instancedMesh(character),
      babylonBaked: await bakedAnimation(character),
    });
    const coarse = await race({
      phalanx: await phalanx(device, coarsest),
      skinnedMesh: await skinnedMeshes(device, coarsest),
    });
    const [triangles, fewest] = [character, coarsest].map(({ meshes }) => meshes[0].indices.length / 3);
    return {
      ratio: figures.skinnedMeshFrameMs / figures.phalanxFrameMs,
      figures: {
        ...figures,
        mainThreadRatio: figures.skinnedMeshMainThreadMs / figures.phalanxMainThreadMs,
        coarsestMeshRatio: coarse.skinnedMeshFrameMs / coarse.phalanxFrameMs,
      },
      notes: [
        `${character.skeleton.jointCount} joints and ${triangles} triangles each, at ${SIZE} × ${SIZE}, with no LOD and no shadows. Drawing is the frame less the animation.`,
        `coarsestMeshRatio is the same race with ${fewest} triangles each. On a software adapter the triangles, which cost all contenders alike, are most of a frame.`,
        '@three.ez/instanced-mesh draws with WebGL, since it has no WebGPU build.',
        "Babylon.js's baked animation does less: one clip, at the nearest baked frame, with no blending.",
      ],
    };
  },
} satisfies Scenario;
