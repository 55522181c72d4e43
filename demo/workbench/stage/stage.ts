import { createEngine, type Engine, type Skeleton } from 'phalanx-gpu';
import { createRenderer, type Renderer, type SceneryOptions } from 'phalanx-gpu/render';
import { fitCanvas } from '../../shared/page.js';
import { chooseQuality, type Quality } from '../../shared/quality.js';
import { nameRepeats } from '../graph/nodes.js';
import { measureFit, type Fit } from './fit.js';
import { FollowCamera } from './follow-camera.js';
import { ikModifiers, IkTargets } from './ik-targets.js';
import { Overlays } from './overlays.js';
import { Show, type Setup } from './show.js';

const STUDIO: SceneryOptions = {
  sun: { direction: [-0.35, 0.7, 0.6], color: [1, 0.97, 0.92] },
  sky: { zenith: [0.1, 0.11, 0.135], horizon: [0.075, 0.083, 0.1], bounce: [0.06, 0.06, 0.06], ambient: 4 },
  ground: { color: [0.075, 0.08, 0.092] },
  fog: 150,
  exposure: 1.15,
};

/** The viewport: the engine, the renderer, the camera, and the one crowd on show. */
export class Stage {
  readonly overlays = new Overlays();
  show: Show | undefined;
  private readonly camera: FollowCamera;
  private readonly targets = new IkTargets();
  private readonly fits = new WeakMap<Skeleton, Fit>();
  private count = 1;
  private latest: Setup | undefined;

  static async create(canvas: HTMLCanvasElement): Promise<Stage> {
    const engine = await createEngine();
    const quality = chooseQuality(engine.device);
    const renderer = await createRenderer(engine, canvas, quality.renderer);
    renderer.setScenery(STUDIO);
    return new Stage(canvas, engine, renderer, quality);
  }

  private constructor(
    private readonly canvas: HTMLCanvasElement,
    readonly engine: Engine,
    private readonly renderer: Renderer,
    private readonly quality: Quality,
  ) {
    this.camera = new FollowCamera(canvas);
  }

  /**
   * Makes a new crowd, and shows the old one until it is ready or if it fails.
   *
   * @param onShown Called as the crowds are swapped, before any frame. Never, if a later call has overtaken this one.
   */
  async present(setup: Setup, onShown: (show: Show) => void): Promise<void> {
    this.latest = setup;
    const {
      cast: { character, subject },
      rootMotion,
      hasTargets,
    } = setup;
    const graph = structuredClone(setup.graph);
    const clips = character.clips.clone();
    if (graph) nameRepeats(graph.root, clips);
    const modifiers = [...(hasTargets ? ikModifiers(subject) : []), ...subject.modifiers];
    const { triangleBudget } = this.quality;
    const crowd = await this.engine.createCrowd({
      character,
      clips,
      graph,
      rootMotion,
      modifiers,
      triangleBudget,
    });
    try {
      const id = crowd.spawn();
      if (setup.clip !== undefined) crowd.play(id, setup.clip);
      const fit = this.fits.get(character.skeleton) ?? (await measureFit(crowd, id));
      this.fits.set(character.skeleton, fit);
      crowd.setVisible(id, false);
      if (setup === this.latest) await this.renderer.add(crowd);
      if (setup !== this.latest) return;
      crowd.setVisible(id, true);
      onShown(this.swap(new Show(crowd, { ...setup, graph }, fit)));
    } finally {
      if (crowd !== this.show?.crowd) crowd.destroy();
    }
  }

  resize(count: number): void {
    this.count = count;
    if (!this.show) return;
    this.show.resize(count);
    this.targets.attach(this.show);
    this.frame();
  }

  frame(): void {
    if (this.show) this.camera.frame(this.show);
  }

  /** @param speed Scales the characters' time. The camera uses real time. */
  draw(dt: number, speed: number): void {
    const { show, renderer } = this;
    if (!show) return;
    fitCanvas(this.canvas, this.quality.maxPixels);
    this.engine.update(dt * speed);
    const camera = this.camera.update(dt, show);
    this.overlays.draw(show, renderer.debug);
    this.targets.draw(renderer.viewProjection(camera), renderer.debug);
    renderer.render(camera);
    this.overlays.drawn();
  }

  private swap(show: Show): Show {
    const old = this.show;
    const isSameModel = old?.fit === show.fit;
    // So that a fix to the bone map shows on the very frame that was wrong.
    if (isSameModel && !old.graph && !show.graph) {
      const playing = old.crowd.playing(old.ids[0]);
      if (playing && playing.clip === show.setup.clip) show.seek(playing.time);
    }
    old?.crowd.destroy();
    this.show = show;
    show.resize(this.count);
    this.targets.attach(show);
    if (!isSameModel) this.frame();
    return show;
  }
}
