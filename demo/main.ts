import { createEngine, type EngineStats } from 'phalanx-gpu';
import { createRenderer } from 'phalanx-gpu/render';
import { frameRateMeter, runFrames } from './shared/frames.js';
import { Gathering } from './shared/gathering.js';
import { loadMannequin } from './shared/mannequin.js';
import { OrbitCamera } from './shared/orbit-camera.js';
import { element, fitCanvas, runPage, showNotice } from './shared/page.js';
import { chooseQuality } from './shared/quality.js';

const COUNTS = [10, 30, 100, 300, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000];
/** The crowd grows a step each second while the frame rate is above the first, and takes one back below the second. */
const FRAME_RATE = { ample: 55, poor: 40 };

const whole = (value: number): string => Math.round(value).toLocaleString('en');

function describe({ posed, triangles, cpuMs }: EngineStats, framesPerSecond: number): string {
  return (
    `${whole(framesPerSecond)} frames/s\n` +
    `${(cpuMs.advance + cpuMs.pose).toFixed(1)} ms of main thread for animation\n` +
    `${whole(posed)} posed, ${whole(triangles)} triangles in all views`
  );
}

runPage(async (canvas) => {
  const engine = await createEngine();
  const quality = chooseQuality(engine.device);
  const [character, renderer] = await Promise.all([
    loadMannequin(),
    createRenderer(engine, canvas, quality.renderer),
  ]);
  const crowd = await engine.createCrowd({ character, triangleBudget: quality.triangleBudget });
  await renderer.add(crowd);
  const gathering = new Gathering(crowd);
  const orbit = new OrbitCamera(canvas, { distance: quality.isSoftware ? 13 : 22 });

  const slider = element<HTMLInputElement>('#size');
  const setStep = (step: number): void => {
    slider.valueAsNumber = step;
    gathering.resize(COUNTS[step]);
    element('#count').textContent = whole(crowd.count);
  };
  let isGrowing = !quality.isSoftware;
  slider.max = String(COUNTS.length - 1);
  slider.disabled = false;
  slider.addEventListener('input', () => {
    isGrowing = false;
    setStep(slider.valueAsNumber);
  });
  setStep(COUNTS.indexOf(quality.startCount));

  let seconds = 0;
  const countFrame = frameRateMeter((framesPerSecond) => {
    const adapter = quality.adapterName + (quality.isSoftware ? ' (no GPU: software)' : '');
    element('#stats').textContent = `${describe(engine.stats, framesPerSecond)}\n${adapter}`;
    // The first second also pays for the first frame.
    if (!isGrowing || seconds++ === 0) return;
    const step = slider.valueAsNumber;
    isGrowing = framesPerSecond > FRAME_RATE.ample && step + 1 < COUNTS.length;
    if (isGrowing) setStep(step + 1);
    else if (framesPerSecond < FRAME_RATE.poor) setStep(step - 1);
  });

  showNotice();
  await runFrames(engine, (dt) => {
    fitCanvas(canvas, quality.mostPixels);
    gathering.update(dt);
    engine.update(dt);
    renderer.render(orbit.update(dt));
    countFrame();
  });
});
