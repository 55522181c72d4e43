import { checkOptions, invalidArgument } from '../common/check.js';
import { mat4d } from '../common/math/index.js';
import { readVector, toNumbers, type MatrixInput } from '../common/vectors.js';
import { USAGE, type GpuMemory } from './buffers/memory.js';

/** A camera or a shadow map that will draw the crowds. */
export interface View {
  /** Column-major, from world space to clip space with depth from 0 to 1. Reversed and infinite depth work. */
  viewProjection: ArrayLike<number>;
  /** A shadow's view keeps its casters posed, but has no say in their level of detail. Default false. */
  shadow?: boolean;
  /** Whether it lists each character at its level's `shadowLevel`. Default: the value of `shadow`. */
  shadowLevels?: boolean;
}

/** What calls take for a `View`: its matrix may also be a `Matrix4` or a `Matrix`. */
export interface ViewInput extends Omit<View, 'viewProjection'> {
  viewProjection: MatrixInput;
}

export const MAX_VIEWS = 16;

/** Words in the shader's `View`. */
const enum VIEW {
  eye = 24,
  zoom = 27,
  eyeRemainder = 28,
  isPerspective = 31,
  words = 32,
}

export function checkViews(operation: string, views: readonly ViewInput[]): void {
  if (!Array.isArray(views) || views.length > MAX_VIEWS) {
    throw invalidArgument(operation, 'views', `a list of at most ${MAX_VIEWS}`, views);
  }
  for (const view of views) {
    checkOptions(operation, view, ['viewProjection', 'shadow', 'shadowLevels']);
    const matrix = readVector(operation, 'viewProjection', view.viewProjection, 'matrix');
    if (mat4d.determinant(matrix as number[]) === 0) {
      throw invalidArgument(operation, 'viewProjection', 'a matrix that has an inverse', matrix);
    }
  }
}

/** The views of the current pose, as the culling shader reads them. */
export class ViewBuffer {
  readonly buffer: GPUBuffer;
  count = 0;
  /** A bit per view that takes shadow levels. */
  shadowBits = 0;
  /** World xyz of each perspective camera. */
  eyes = new Float64Array(0);
  private readonly allEyes = new Float64Array(MAX_VIEWS * 3);
  private readonly inverse = new Float64Array(16);
  private readonly floats = new Float32Array(MAX_VIEWS * VIEW.words);
  private readonly words = new Uint32Array(this.floats.buffer);

  constructor(private readonly memory: GpuMemory) {
    this.buffer = memory.create('views', this.floats.byteLength, USAGE.uniform | USAGE.copyTo);
  }

  set(views: readonly ViewInput[]): void {
    let eyeCount = 0;
    for (let i = 0; i < views.length; i++)
      if (this.writeView(views[i], i * VIEW.words, eyeCount * 3)) eyeCount++;
    if (this.eyes.length !== eyeCount * 3) this.eyes = this.allEyes.subarray(0, eyeCount * 3);
    this.count = views.length;
    this.shadowBits = views.reduce(
      (bits, { shadow, shadowLevels = shadow }, view) => (shadowLevels ? bits | (1 << view) : bits),
      0,
    );
    if (views.length > 0) this.memory.write(this.buffer, 0, this.floats, 0, views.length * VIEW.words);
  }

  /** Returns whether it is a perspective camera, whose eye then lies in `allEyes` at `eyeAt`. */
  private writeView({ viewProjection, shadow }: ViewInput, at: number, eyeAt: number): boolean {
    const m = toNumbers('pose', 'viewProjection', viewProjection, 'matrix');
    const { floats, allEyes } = this;
    for (let plane = 0; plane < 6; plane++) {
      // Clip-space w plus and minus x, y and z in turn. Depth starts at 0, so the fifth is z alone.
      const row = plane >> 1;
      const ofRow = plane & 1 ? -1 : 1;
      const ofW = plane === 4 ? 0 : 1;
      const x = ofW * m[3] + ofRow * m[row];
      const y = ofW * m[7] + ofRow * m[row + 4];
      const z = ofW * m[11] + ofRow * m[row + 8];
      const length = Math.hypot(x, y, z);
      // An infinite far plane has no normal. All zeros lets everything pass.
      const scale = length > 1e-12 ? 1 / length : 0;
      floats[at + plane * 4] = x * scale;
      floats[at + plane * 4 + 1] = y * scale;
      floats[at + plane * 4 + 2] = z * scale;
      floats[at + plane * 4 + 3] = (ofW * m[15] + ofRow * m[row + 12]) * scale;
    }

    const depthScale = Math.hypot(m[3], m[7], m[11]);
    const isPerspective = depthScale > 1e-12;
    // The eye is the one point whose clip-space x, y and w are all 0.
    const inverse = mat4d.inverse(m as number[], this.inverse);
    for (let i = 0; i < 3; i++) {
      const eye = isPerspective ? inverse[8 + i] / inverse[11] : 0;
      floats[at + VIEW.eye + i] = allEyes[eyeAt + i] = eye;
      floats[at + VIEW.eyeRemainder + i] = eye - Math.fround(eye);
    }
    floats[at + VIEW.zoom] = shadow
      ? 0
      : Math.hypot(m[1], m[5], m[9]) / 2 / (isPerspective ? depthScale : Math.abs(m[15]));
    this.words[at + VIEW.isPerspective] = Number(isPerspective);
    return isPerspective && !shadow;
  }
}
