// Nothing here is special to a worker but the messages: the engine and the renderer never touch the DOM.
import { createEngine } from 'phalanx-gpu';
import { createRenderer, type Camera } from 'phalanx-gpu/render';
import { frameRateMeter, runFrames } from '../shared/frames.js';
import { Gathering } from '../shared/gathering.js';
import { loadMannequin } from '../shared/mannequin.js';
import { explain } from '../shared/page.js';
import { chooseQuality, drawingSize } from '../shared/quality.js';

export interface ToWorker {
  /** In the first message only. */
  canvas?: OffscreenCanvas;
  camera: Camera;
  /** The canvas on screen, in pixels. */
  size: [number, number];
}

export interface FromWorker {
  stats?: string;
  failure?: string;
}

const tell = (message: FromWorker): void => postMessage(message);
let latest: ToWorker;

onmessage = ({ data }: MessageEvent<ToWorker>) => {
  latest = data;
  if (data.canvas) run(data.canvas).catch((error) => tell({ failure: explain(error) }));
};

async function run(canvas: OffscreenCanvas): Promise<void> {
  const engine = await createEngine();
  const { triangleBudget, startCount, maxPixels, renderer: options } = chooseQuality(engine.device);
  const crowd = await engine.createCrowd({ character: await loadMannequin(), triangleBudget });
  const renderer = await createRenderer(engine, canvas, options);
  await renderer.add(crowd);
  const gathering = new Gathering(crowd);
  gathering.resize(startCount);

  const countFrame = frameRateMeter((rate) =>
    tell({ stats: `${crowd.count} characters, ${rate.toFixed(1)} frames a second` }),
  );
  tell({});
  await runFrames(engine, (dt) => {
    const [width, height] = drawingSize(...latest.size, maxPixels);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gathering.update(dt);
    engine.update(dt);
    renderer.render(latest.camera);
    countFrame();
  });
}
