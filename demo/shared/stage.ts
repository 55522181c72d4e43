// What most examples start with: an engine, the built-in renderer, a camera to drag, and a frame loop.
import { createEngine, type Engine } from 'phalanx-gpu';
import { createRenderer, type Renderer } from 'phalanx-gpu/render';
import { runFrames } from './frames.js';
import { Handle, type Path } from './handle.js';
import { OrbitCamera, type Orbit } from './orbit-camera.js';
import { element, fitCanvas, showNotice } from './page.js';
import { chooseQuality } from './quality.js';

export interface Stage {
  engine: Engine;
  renderer: Renderer;
  /** Moves the camera to this many metres from its target, or further in a narrow canvas. */
  setDistance(distance: number): void;
  /** The matrix that the camera now draws with. */
  viewProjection(): ArrayLike<number>;
  /** Adds a point that the visitor can drag. */
  handle(label: string, path: Path, staysLevel?: boolean): Handle;
  /** Each frame: `frame`, then `engine.update`, then `renderer.render`. Both arguments are in seconds. */
  run(frame?: (time: number, dt: number) => void): Promise<never>;
}

/** The examples are framed for a canvas at least this much wider than tall. */
const MIN_ASPECT = 1.25;

export async function createStage(view: Partial<Orbit> = {}): Promise<Stage> {
  const canvas = element<HTMLCanvasElement>('canvas');
  const engine = await createEngine();
  const quality = chooseQuality(engine.device);
  const renderer = await createRenderer(engine, canvas, quality.renderer);
  const narrowness = Math.max((MIN_ASPECT * canvas.clientHeight) / canvas.clientWidth, 1);
  const orbit = new OrbitCamera(canvas, {
    pitch: 0.22,
    ...view,
    distance: (view.distance ?? 4) * narrowness,
  });
  const handles: Handle[] = [];
  let time = 0;
  return {
    engine,
    renderer,
    setDistance: (distance) => void (orbit.goal.distance = distance * narrowness),
    viewProjection: () => renderer.viewProjection(orbit.update(0)),
    handle: (...options) => handles[handles.push(new Handle(canvas, ...options)) - 1],
    run(frame) {
      showNotice();
      return runFrames(engine, (dt) => {
        fitCanvas(canvas, quality.maxPixels);
        time += dt;
        const camera = orbit.update(dt);
        for (const handle of handles) handle.update(time, renderer.viewProjection(camera));
        frame?.(time, dt);
        engine.update(dt);
        renderer.render(camera);
      });
    },
  };
}
