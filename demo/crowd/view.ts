import type { Engine, Heightfield } from 'phalanx-gpu';
import {
  createRenderer,
  type Camera,
  type Renderer,
  type RendererOptions,
  type SceneryOptions,
} from 'phalanx-gpu/render';
import { vec3d } from 'wgpu-matrix';
import { OrbitCamera, type Orbit } from '../shared/orbit-camera.js';
import { pointerOnCanvas, unproject } from '../shared/screen.js';
import type { Army } from './army.js';

const SCENERY: SceneryOptions = {
  sun: { direction: [-0.75, 0.5, 0.45], color: [1, 0.86, 0.68], intensity: 1.55 },
  sky: { zenith: [0.14, 0.32, 0.72], horizon: [0.8, 0.76, 0.72], bounce: [0.26, 0.26, 0.16], ambient: 0.65 },
  fog: 700,
};
const GRASS = [0.19, 0.23, 0.08];
/** Metres above the ground. */
const EYE_LEVEL = 1.3;
/** In CSS pixels: a press that moves farther is a drag. */
const CLICK_SLOP = 6;

/** The picture: the renderer, a camera that keeps above the hills, and the pointer. */
export class View {
  readonly orbit: OrbitCamera;
  private renderer: Renderer | undefined;
  private camera: Camera;
  private pointer = [0, 0];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly army: Army,
    private readonly hills: Heightfield,
    start: Partial<Orbit>,
  ) {
    this.orbit = new OrbitCamera(canvas, { target: [0, hills.heightAt(0, 0) + EYE_LEVEL, 0], ...start });
    this.camera = this.orbit.update(0);
    canvas.addEventListener('pointermove', (event) => (this.pointer = pointerOnCanvas(canvas, event)));
  }

  /** Shadows are fixed when a renderer is made, so toggling them makes a new renderer. */
  async useRenderer(engine: Engine, options: RendererOptions): Promise<void> {
    this.renderer?.destroy();
    this.renderer = undefined;
    const ground = { color: GRASS, tileSize: 0, heightfield: this.hills };
    const renderer = await createRenderer(engine, this.canvas, { ...options, ...SCENERY, ground });
    await renderer.add(this.army.soldiers);
    for (const { crowd } of this.army.props) await renderer.add(crowd, { lod: { minTriangles: 8 } });
    this.renderer = renderer;
  }

  /** Calls back with the soldier under each click, if there is one. */
  onPick(picked: (id: number) => void): void {
    const { canvas } = this;
    let press = [0, 0];
    canvas.addEventListener('pointerdown', ({ offsetX, offsetY }) => (press = [offsetX, offsetY]));
    canvas.addEventListener('click', async ({ offsetX, offsetY }) => {
      if (!this.renderer || Math.hypot(offsetX - press[0], offsetY - press[1]) > CLICK_SLOP) return;
      const hit = await this.army.soldiers.pick({
        viewProjection: this.renderer.viewProjection(this.camera),
        pixel: [offsetX, offsetY],
        size: [canvas.clientWidth, canvas.clientHeight],
      });
      if (hit) picked(hit.id);
    });
  }

  /** The point under the pointer, part of the way from the camera to what it looks at. */
  pointedAt(): ArrayLike<number> {
    const eye = Array.from(this.camera.position);
    if (!this.renderer) return eye;
    const near = unproject(this.renderer.viewProjection(this.camera), [...this.pointer, 1]);
    return vec3d.addScaled(eye, vec3d.normalize(vec3d.subtract(near, eye)), this.orbit.goal.distance * 0.45);
  }

  draw(dt: number, followed: number[] | undefined): void {
    const { orbit, hills } = this;
    const [x, , z] = followed ?? orbit.goal.target;
    orbit.goal.target = [x, hills.heightAt(x, z) + EYE_LEVEL, z];
    const camera = orbit.update(dt);
    const position = Array.from(camera.position);
    position[1] = Math.max(position[1], hills.heightAt(position[0], position[2]) + EYE_LEVEL);
    this.camera = { ...camera, position };
    this.renderer?.render(this.camera);
  }
}
