import type { Crowd, Graph } from 'phalanx-gpu';
import { mat4d, type Mat4d } from 'wgpu-matrix';
import { hiddenInFile, isSample } from '../project/asset.js';
import type { Cast } from '../project/cast.js';
import type { Fit } from './fit.js';

/** What a crowd is made from. A change to any of it takes a new crowd. */
export interface Setup {
  readonly cast: Cast;
  /** Without a graph, the crowd plays `clip`. */
  readonly graph?: Graph;
  readonly clip?: string;
  readonly rootMotion: boolean;
  readonly hasTargets: boolean;
}

const GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;
/** Linear rgb, for the sample, which is white. */
const TINTS = [
  [0.95, 0.42, 0.06],
  [0.04, 0.5, 0.45],
  [0.85, 0.82, 0.75],
  [0.08, 0.28, 0.7],
  [0.8, 0.15, 0.08],
];

/** One crowd on the stage. Its first character is the one that the panels describe. */
export class Show {
  readonly ids: number[];
  readonly graph: Graph | undefined;
  private clip: string | undefined;
  private hiddenParts: Set<string> | undefined;

  /** @param crowd With its first character spawned. */
  constructor(
    readonly crowd: Crowd,
    readonly setup: Setup,
    readonly fit: Fit,
  ) {
    this.ids = [...crowd.ids()];
    this.graph = setup.graph;
    this.clip = setup.clip;
    this.place(0);
  }

  /** Metres from the first character to the farthest. */
  get radius(): number {
    return this.distanceOf(this.ids.length - 1);
  }

  /** From the first character's model space to the world. */
  modelToWorld(): Mat4d {
    const {
      crowd,
      ids: [id],
    } = this;
    const matrix = mat4d.fromQuat(crowd.rotation(id));
    return mat4d.setTranslation(mat4d.uniformScale(matrix, this.fit.scale), crowd.position(id));
  }

  resize(count: number): void {
    const { crowd, ids } = this;
    crowd.despawn(ids.splice(count));
    const first = ids.length;
    for (const id of crowd.spawnMany(count - first)) this.place(ids.push(id) - 1);
    if (this.clip !== undefined) crowd.play(ids.slice(first), this.clip);
    this.seek(crowd.activeClips(ids[0])[0]?.time ?? 0, first);
    this.dress();
  }

  /** Applies the subject's hidden parts and morphs. */
  dress(): void {
    const { crowd, ids } = this;
    const { character, hiddenParts, morphs } = this.setup.cast.subject;
    const wasHidden = this.hiddenParts ?? hiddenInFile(character);
    for (const part of crowd.drawing.parts) {
      if (hiddenParts.has(part) || wasHidden.has(part))
        crowd.setPartVisible(ids, part, !hiddenParts.has(part));
    }
    this.hiddenParts = new Set(hiddenParts);
    for (const [name, weight] of morphs) if (weight === 0) crowd.clearMorph(ids, name);
    for (const [name, weight] of morphs) if (weight > 0) crowd.setMorph(ids, name, weight);
  }

  /** For a crowd without a graph. */
  play(clip: string): void {
    this.crowd.play(this.ids, (this.clip = clip), { restart: true });
    this.ids.forEach((_, index) => this.place(index));
    this.seek(0);
  }

  /** Each character is some way ahead of the first, so that they do not march in step. */
  seek(seconds: number, first = 0): void {
    const ids = this.ids.slice(first);
    this.crowd.seek(
      ids,
      ids.map((_, index) => seconds + (((first + index) * Math.SQRT2) % 1) * 3),
    );
  }

  private distanceOf(index: number): number {
    return Math.sqrt(index) * Math.max(...this.fit.sides) * 0.6;
  }

  /** Like a sunflower's seeds, so that nobody moves when the crowd grows. */
  private place(index: number): void {
    const { position: middle, scale } = this.fit;
    // The first character may have walked far by now.
    const [x, , z] = index === 0 ? middle : this.crowd.position(this.ids[0]);
    const [distance, angle] = [this.distanceOf(index), index * 2 * Math.PI * GOLDEN_RATIO];
    const position = [x + Math.sin(angle) * distance, middle[1], z + Math.cos(angle) * distance];
    this.crowd.teleport(this.ids[index], { position, rotation: [0, 0, 0, 1], scale });
    if (isSample(this.setup.cast.subject)) this.crowd.setTint(this.ids[index], TINTS[index % TINTS.length]);
  }
}
