import { mat4d, vec4d } from 'wgpu-matrix';
import { checkNumbers, checkOptions, invalidArgument } from '../common/check.js';
import { USAGE, type GpuMemory } from './memory.js';

/** A camera or a shadow map that will draw the crowds. */
export interface View {
  /** Column-major, from world space to clip space with depth from 0 to 1. Reversed and infinite depth work. */
  viewProjection: ArrayLike<number>;
  /** A shadow's view keeps its casters posed, but has no say in their level of detail. Default false. */
  shadow?: boolean;
}

export const MOST_VIEWS = 16;

/** Words in the shader's `View`. */
const VIEW = { eye: 24, zoom: 27, isPerspective: 28, words: 32 } as const;

export function checkViews(operation: string, views: readonly View[]): void {
  if (!Array.isArray(views) || views.length > MOST_VIEWS) {
    throw invalidArgument(operation, 'views', `a list of at most ${MOST_VIEWS}`, views);
  }
  for (const view of views) {
    checkOptions(operation, view, ['viewProjection', 'shadow']);
    checkNumbers(operation, 'viewProjection', view.viewProjection, 16);
    if (mat4d.determinant(view.viewProjection as number[]) === 0) {
      throw invalidArgument(operation, 'viewProjection', 'a matrix that has an inverse', view.viewProjection);
    }
  }
}

/** The views of the current pose, as the culling shader reads them. */
export class ViewBuffer {
  readonly buffer: GPUBuffer;
  count = 0;
  /** World xyz of each perspective camera. */
  eyes = new Float64Array(0);
  private readonly floats = new Float32Array(MOST_VIEWS * VIEW.words);
  private readonly words = new Uint32Array(this.floats.buffer);

  constructor(private readonly memory: GpuMemory) {
    this.buffer = memory.create('views', this.floats.byteLength, USAGE.uniform | USAGE.copyTo);
  }

  set(views: readonly View[]): void {
    const eyes = views.flatMap((view, index) => this.writeView(view, index * VIEW.words));
    if (eyes.length !== this.eyes.length) this.eyes = new Float64Array(eyes.length);
    this.eyes.set(eyes);
    this.count = views.length;
    if (views.length > 0) this.memory.write(this.buffer, 0, this.floats, 0, views.length * VIEW.words);
  }

  /** Returns the eye of a perspective camera. */
  private writeView({ viewProjection, shadow }: View, at: number): number[] {
    const [x, y, z, w] = [0, 1, 2, 3].map((row) =>
      [0, 4, 8, 12].map((column) => viewProjection[column + row]),
    );
    const planes = [vec4d.add(w, x), vec4d.sub(w, x), vec4d.add(w, y), vec4d.sub(w, y), z, vec4d.sub(w, z)];
    planes.forEach((plane, index) => {
      // An infinite far plane has no normal. All zeros lets everything pass.
      const length = Math.hypot(plane[0], plane[1], plane[2]);
      for (let i = 0; i < 4; i++) this.floats[at + index * 4 + i] = length > 1e-12 ? plane[i] / length : 0;
    });

    const depthScale = Math.hypot(w[0], w[1], w[2]);
    const isPerspective = depthScale > 1e-12;
    // The eye is the one point whose clip-space x, y and w are all 0.
    const eye = mat4d.inverse(viewProjection as number[]).subarray(8, 12);
    const position = isPerspective ? [eye[0] / eye[3], eye[1] / eye[3], eye[2] / eye[3]] : [0, 0, 0];
    this.floats.set(position, at + VIEW.eye);
    this.floats[at + VIEW.zoom] = shadow
      ? 0
      : Math.hypot(y[0], y[1], y[2]) / 2 / (isPerspective ? depthScale : Math.abs(w[3]));
    this.words[at + VIEW.isPerspective] = Number(isPerspective);
    return isPerspective && !shadow ? position : [];
  }
}
