import { PhalanxError } from 'phalanx-gpu';
import { frameRateMeter, runFrames } from '../shared/frames.js';
import { element, explain } from '../shared/page.js';
import { addNavigation } from '../shared/site.js';
import { loadSample } from './project/asset.js';
import { Stage } from './stage/stage.js';
import { counted } from './words.js';
import { Workbench } from './workbench.js';

addNavigation('Workbench');
element('#top').prepend(element('nav'));
const workbench = new Workbench();
const notice = element('#viewport-notice');

async function openSample(): Promise<void> {
  const sample = await loadSample();
  const { project } = workbench;
  project.assets.unshift(sample);
  project.subject ??= sample;
  await workbench.recast();
}

function describe({ engine, show }: Stage, framesPerSecond: number): string {
  const { cpuMs, triangles } = engine.stats;
  const { scale = 1, modelSize = 1 } = show?.fit ?? {};
  const scaled = `${Number(modelSize.toPrecision(3))} units across, shown at ${Number(scale.toPrecision(3))}×\n`;
  return `${scale === 1 ? '' : scaled}${framesPerSecond.toFixed(framesPerSecond < 10 ? 1 : 0)} frames/s · ${(cpuMs.advance + cpuMs.pose).toFixed(1)} ms CPU · ${counted(triangles, 'triangle')}`;
}

async function runStage(): Promise<void> {
  const stage = await Stage.create(element('canvas'));
  workbench.setStage(stage);
  const countFrame = frameRateMeter((rate) => (element('#readout').textContent = describe(stage, rate)));
  notice.hidden = true;
  await runFrames(stage.engine, (dt) => {
    workbench.frame(dt);
    countFrame();
  });
}

openSample().catch((error) => workbench.fail('The sample', error));
runStage().catch((error) => {
  if (!(error instanceof PhalanxError && error.code === 'unsupported')) console.error(error);
  notice.hidden = false;
  notice.textContent = `${explain(error)}\n\nYou can still open files, fix bone maps, edit graphs and export.`;
  document.body.classList.add('no-stage');
});
