// In: a surface and a shot. Out: a small orthographic picture, with the triangle, colour and normal at each pixel.
//
// It runs on the CPU because the fit draws hundreds of pictures, each of which depends on the one before.
import type { Material } from '../../index.js';
import type { Shot } from './shots.js';
import type { Section, Surface } from './surface.js';

/** The picture's width and height, in pixels. */
export const SIDE = 40;
export const PIXELS = SIDE * SIDE;
/** The share of the picture that the full meshes span. The rest is room for a level that sticks out. */
const FILL = 0.78;
/** Textures are blurred as mipmaps blur them on a character of this many pixels, at which the coarsest levels meet. */
const BLURRED_AT = 28;

/** Two per pixel, from Roberts's R2 sequence. They spread as far as a filtered mipmap does, in pixels. */
const SCATTER = new Float32Array(PIXELS * 2).map(
  (_, at) => ((((at >> 1) * (at & 1 ? 0.5698403 : 0.7548777)) % 1) - 0.5) * 1.7,
);

/** From view space to pixels. Each axis has its own scale, so that a slim character fills the picture too. */
export interface Framing {
  readonly scale: readonly number[];
  readonly offset: readonly number[];
}

/** Holds the last picture that it drew. */
export class Rasterizer {
  /** Per pixel, an index into the surface's sections, or -1 for the background. */
  readonly sections = new Int32Array(PIXELS);
  /** Per pixel, in view space: larger is nearer. */
  readonly depths = new Float32Array(PIXELS);
  /** Three per covered pixel: its triangle's vertices, and the share of each. */
  readonly corners = new Uint32Array(PIXELS * 3);
  readonly shares = new Float32Array(PIXELS * 3);
  /** Three per covered pixel: linear rgb before lighting, and a unit normal in view space. */
  readonly colors = new Float32Array(PIXELS * 3);
  readonly normals = new Float32Array(PIXELS * 3);
  /** The covered pixels, in order. */
  covered = new Uint16Array(0);
  /** See `Batch.normalBend`. */
  normalBend = 0;

  private readonly coveredRoom = new Uint16Array(PIXELS);
  /** xyz per vertex: in view space, and once framed, with x and y in pixels. */
  private readonly points: Float32Array;
  private readonly color = new Float32Array(4);

  /** @param size The character's size, in model space. */
  constructor(
    readonly surface: Surface,
    private readonly size: number,
  ) {
    this.points = new Float32Array(surface.positions.length);
  }

  /** @param given By default, the surface is framed to fit. */
  draw(shot: Shot, given?: Framing): Framing {
    const { sections } = this.surface;
    const worn = sections.filter(({ mesh }) => !shot.unworn.has(mesh.name));
    for (const section of worn) this.skin(section, shot.matrices);
    const framing = given ?? this.frame(worn);
    this.sections.fill(-1);
    this.depths.fill(-Infinity);
    sections.forEach((section, index) => {
      if (shot.unworn.has(section.mesh.name)) return;
      this.project(section, framing);
      this.fill(section, index);
    });

    let count = 0;
    for (let pixel = 0; pixel < PIXELS; pixel++) {
      if (this.sections[pixel] < 0) continue;
      this.coveredRoom[count++] = pixel;
      this.shade(pixel, shot.matrices, framing);
    }
    this.covered = this.coveredRoom.subarray(0, count);
    return framing;
  }

  /** One channel of a vertex attribute of the surface, at a covered pixel. */
  interpolate(pixel: number, values: Float32Array, width: number, channel: number): number {
    const { corners, shares } = this;
    const at = pixel * 3;
    return (
      shares[at] * values[corners[at] * width + channel] +
      shares[at + 1] * values[corners[at + 1] * width + channel] +
      shares[at + 2] * values[corners[at + 2] * width + channel]
    );
  }

  private skin({ firstVertex, endVertex }: Section, m: Float32Array): void {
    const { positions, joints, weights } = this.surface;
    const { points } = this;
    for (let vertex = firstVertex; vertex < endVertex; vertex++) {
      const x = positions[vertex * 3];
      const y = positions[vertex * 3 + 1];
      const z = positions[vertex * 3 + 2];
      let viewX = 0;
      let viewY = 0;
      let viewZ = 0;
      for (let influence = vertex * 4; influence < vertex * 4 + 4 && weights[influence] > 0; influence++) {
        const at = joints[influence] * 12;
        viewX += weights[influence] * (m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3]);
        viewY += weights[influence] * (m[at + 4] * x + m[at + 5] * y + m[at + 6] * z + m[at + 7]);
        viewZ += weights[influence] * (m[at + 8] * x + m[at + 9] * y + m[at + 10] * z + m[at + 11]);
      }
      points[vertex * 3] = viewX;
      points[vertex * 3 + 1] = viewY;
      points[vertex * 3 + 2] = viewZ;
    }
  }

  private frame(worn: readonly Section[]): Framing {
    const { points } = this;
    const ranges = [0, 1].map((axis) => {
      let low = Infinity;
      let high = -Infinity;
      for (const { firstVertex, endVertex } of worn) {
        for (let at = firstVertex * 3 + axis; at < endVertex * 3; at += 3) {
          if (points[at] < low) low = points[at];
          if (points[at] > high) high = points[at];
        }
      }
      return { middle: (low + high) / 2, length: high - low };
    });
    // A flat character that is seen edge on still needs room for a level's thickness.
    const minLength = Math.max(ranges[0].length, ranges[1].length) / 3;
    const scale = ranges.map(({ length }) => (SIDE * FILL) / Math.max(length, minLength));
    return { scale, offset: ranges.map(({ middle }, axis) => SIDE / 2 - middle * scale[axis]) };
  }

  private project({ firstVertex, endVertex }: Section, { scale, offset }: Framing): void {
    const { points } = this;
    for (let at = firstVertex * 3; at < endVertex * 3; at += 3) {
      points[at] = points[at] * scale[0] + offset[0];
      points[at + 1] = points[at + 1] * scale[1] + offset[1];
    }
  }

  /** Pixels are sampled at whole coordinates. */
  private fill(section: Section, sectionIndex: number): void {
    const { points, depths } = this;
    const { indices } = this.surface;
    const { material } = section.mesh;
    const minAlpha = minAlphaOf(material);
    for (let first = section.firstIndex; first < section.endIndex; first += 3) {
      const a = indices[first];
      const b = indices[first + 1];
      const c = indices[first + 2];
      const ax = points[a * 3];
      const ay = points[a * 3 + 1];
      const bx = points[b * 3] - ax;
      const by = points[b * 3 + 1] - ay;
      const cx = points[c * 3] - ax;
      const cy = points[c * 3 + 1] - ay;
      const area = bx * cy - by * cx;
      if (!(area > 0 || (area < 0 && material.doubleSided))) continue;
      const left = Math.max(Math.ceil(ax + Math.min(0, bx, cx)), 0);
      const right = Math.min(ax + Math.max(0, bx, cx), SIDE - 1);
      if (left > right) continue;
      const top = Math.min(ay + Math.max(0, by, cy), SIDE - 1);
      for (let y = Math.max(Math.ceil(ay + Math.min(0, by, cy)), 0); y <= top; y++) {
        for (let x = left; x <= right; x++) {
          const ofB = ((x - ax) * cy - (y - ay) * cx) / area;
          const ofC = ((y - ay) * bx - (x - ax) * by) / area;
          const ofA = 1 - ofB - ofC;
          if (ofA < 0 || ofB < 0 || ofC < 0) continue;
          const pixel = y * SIDE + x;
          const depth = ofA * points[a * 3 + 2] + ofB * points[b * 3 + 2] + ofC * points[c * 3 + 2];
          if (depth <= depths[pixel]) continue;
          if (minAlpha > 0 && this.colorAt(section, a, b, c, ofB, ofC)[3] < minAlpha) continue;
          depths[pixel] = depth;
          this.sections[pixel] = sectionIndex;
          this.corners[pixel * 3] = a;
          this.corners[pixel * 3 + 1] = b;
          this.corners[pixel * 3 + 2] = c;
          this.shares[pixel * 3] = ofA;
          this.shares[pixel * 3 + 1] = ofB;
          this.shares[pixel * 3 + 2] = ofC;
        }
      }
    }
  }

  /** The next call overwrites the result. */
  private colorAt(
    { albedo }: Section,
    a: number,
    b: number,
    c: number,
    ofB: number,
    ofC: number,
    offsetU = 0,
    offsetV = 0,
  ): Float32Array {
    const { colors, uvs } = this.surface;
    const { color } = this;
    const ofA = 1 - ofB - ofC;
    for (let i = 0; i < 4; i++)
      color[i] = ofA * colors[a * 4 + i] + ofB * colors[b * 4 + i] + ofC * colors[c * 4 + i];
    const u = ofA * uvs[a * 2] + ofB * uvs[b * 2] + ofC * uvs[c * 2];
    const v = ofA * uvs[a * 2 + 1] + ofB * uvs[b * 2 + 1] + ofC * uvs[c * 2 + 1];
    albedo(u + offsetU, v + offsetV, color);
    return color;
  }

  private shade(pixel: number, m: Float32Array, { scale }: Framing): void {
    const { normals, uvs, joints, sections } = this.surface;
    const { corners, shares, points } = this;
    const section = sections[this.sections[pixel]];
    const a = corners[pixel * 3];
    const b = corners[pixel * 3 + 1];
    const c = corners[pixel * 3 + 2];
    const bx = (points[b * 3] - points[a * 3]) / scale[0];
    const by = (points[b * 3 + 1] - points[a * 3 + 1]) / scale[1];
    const cx = (points[c * 3] - points[a * 3]) / scale[0];
    const cy = (points[c * 3 + 1] - points[a * 3 + 1]) / scale[1];
    const facing = bx * cy - by * cx;

    // Only mean colours are compared, so a sample at a scattered place serves as a blur.
    const right = (SCATTER[pixel * 2] * this.size) / BLURRED_AT;
    const up = (SCATTER[pixel * 2 + 1] * this.size) / BLURRED_AT;
    const towardB = (right * cy - up * cx) / facing;
    const towardC = (up * bx - right * by) / facing;
    const offsetU = (uvs[b * 2] - uvs[a * 2]) * towardB + (uvs[c * 2] - uvs[a * 2]) * towardC;
    const offsetV = (uvs[b * 2 + 1] - uvs[a * 2 + 1]) * towardB + (uvs[c * 2 + 1] - uvs[a * 2 + 1]) * towardC;
    const color = this.colorAt(
      section,
      a,
      b,
      c,
      shares[pixel * 3 + 1],
      shares[pixel * 3 + 2],
      offsetU,
      offsetV,
    );
    for (let i = 0; i < 3; i++) this.colors[pixel * 3 + i] = color[i];

    let x = 0;
    let y = 0;
    let z = 0;
    if (section.mesh.normals) {
      for (let corner = pixel * 3; corner < pixel * 3 + 3; corner++) {
        const at = joints[corners[corner] * 4] * 12;
        const nx = normals[corners[corner] * 3];
        const ny = normals[corners[corner] * 3 + 1];
        const nz = normals[corners[corner] * 3 + 2];
        const viewX = m[at] * nx + m[at + 1] * ny + m[at + 2] * nz;
        const viewY = m[at + 4] * nx + m[at + 5] * ny + m[at + 6] * nz;
        const viewZ = m[at + 8] * nx + m[at + 9] * ny + m[at + 10] * nz;
        const share = shares[corner] / (Math.sqrt(viewX * viewX + viewY * viewY + viewZ * viewZ) || 1);
        x += viewX * share;
        y += viewY * share;
        z += viewZ * share;
      }
      z += this.normalBend * Math.sign(facing);
    } else {
      const bz = points[b * 3 + 2] - points[a * 3 + 2];
      const cz = points[c * 3 + 2] - points[a * 3 + 2];
      x = by * cz - bz * cy;
      y = bz * cx - bx * cz;
      z = facing;
    }
    const toUnit = Math.sign(facing) / (Math.sqrt(x * x + y * y + z * z) || 1);
    this.normals[pixel * 3] = x * toUnit;
    this.normals[pixel * 3 + 1] = y * toUnit;
    this.normals[pixel * 3 + 2] = z * toUnit;
  }
}

/** A blended surface counts as covering where it has at least half of its material's opacity. */
export function minAlphaOf({ alphaMode, alphaCutoff, baseColor }: Material): number {
  if (alphaMode === 'opaque') return 0;
  return alphaMode === 'mask' ? alphaCutoff : baseColor[3] / 2;
}
