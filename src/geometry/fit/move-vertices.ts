// In: a level's picture and the reference for its shot. Out: the level's vertices, moved a step toward the reference.
//
// Moving a vertex changes a picture's totals only along the outlines of meshes. So each pair of neighbouring pixels on
// an outline asks for the nearer triangle to move across it, or back, and each vertex follows the mean request.
import { cached } from '../../common/cached.js';
import { clamp } from '../../common/clamp.js';
import { vec3d } from '../../common/math/index.js';
import { SIDE, type Rasterizer } from './rasterizer.js';
import type { Reference, Totals } from './reference.js';

/** How far an outline moves toward the reference's own, in pixels, at a `shaping` of 1. */
const OUTLINE_STEP = 0.6;
/** Meshes whose colours differ by less than this share hardly trade area to mend the mean colour. */
const MIN_CONTRAST = 0.3;
/** One step changes a mesh's area by at most about this share. */
const MAX_GAIN = 0.5;
/** A vertex with less than this share of a pixel on the outlines moves less. */
const MIN_SUPPORT = 0.25;

export class VertexMover {
  /** Per vertex, the first at the same position. These move as one, so seams stay closed, also between meshes. */
  private readonly leaders: Uint32Array;
  private readonly start: Float32Array;
  /** Per leader: the sum of its requests in model space, and of their weights. */
  private readonly requests: Float32Array;

  /**
   * @param maxDistance No vertex ends farther than this from where it starts. In model space.
   * @param tradesArea Whether one mesh may grow at another's cost, to mend the mean colour.
   */
  constructor(
    private readonly picture: Rasterizer,
    private readonly maxDistance: number,
    private readonly tradesArea: boolean,
  ) {
    const { positions } = picture.surface;
    this.start = positions.slice();
    this.requests = new Float32Array((positions.length / 3) * 4);
    const cell = (at: number): number => Math.round((positions[at] / maxDistance) * 1000);
    const firsts = new Map<string, number>();
    this.leaders = new Uint32Array(positions.length / 3).map((_, vertex) =>
      cached(firsts, `${cell(vertex * 3)} ${cell(vertex * 3 + 1)} ${cell(vertex * 3 + 2)}`, () => vertex),
    );
  }

  /**
   * @param rate At 1, the step about cancels this shot's error in coverage.
   * @param shaping How strongly outlines are drawn to the reference's own, beside matching its totals.
   */
  step(reference: Reference, totals: Totals, rate: number, shaping: number): void {
    const { sections: shown, surface } = this.picture;
    const outline = this.findOutline();
    const gains = this.gainsBySection(reference, totals);
    // The distance that the silhouette moves to change the coverage by all of itself, in pixels.
    const reach = (2 * totals.coverage) / outline.filter((pixel) => shown[pixel] < 0).length;
    if (!Number.isFinite(reach)) return;
    const { sources } = reference;
    for (let at = 0; at < outline.length; at += 2) {
      const near = outline[at];
      const far = outline[at + 1];
      const isSilhouette = shown[far] < 0;
      if (!isSilhouette && !this.tradesArea) continue;
      const own = surface.sections[shown[near]].source;
      const other = isSilhouette ? -1 : surface.sections[shown[far]].source;
      const vote = (source: number): number =>
        source === other ? -0.5 : Number(isSilhouette || source === own) / 2;
      const toOutline = own === other ? 0 : vote(sources[near]) + vote(sources[far]);
      const toTotals = gains[shown[near]] - (isSilhouette ? 0 : gains[shown[far]]);
      const distance = toTotals * reach + toOutline * OUTLINE_STEP * shaping;
      this.request(reference, near, far, distance * rate, isSilhouette ? 1 : 0.5);
    }
    this.move();
  }

  /** Pairs of neighbouring pixels that show different sections, the nearer first. */
  private findOutline(): number[] {
    const { sections, depths, covered } = this.picture;
    const pairs: number[] = [];
    const test = (near: number, far: number): void => {
      if (sections[far] !== sections[near] && depths[far] < depths[near]) pairs.push(near, far);
    };
    for (const pixel of covered) {
      if (pixel % SIDE > 0) test(pixel, pixel - 1);
      if (pixel % SIDE < SIDE - 1) test(pixel, pixel + 1);
      // Beyond the first and last rows there is no depth, and the comparison fails.
      test(pixel, pixel - SIDE);
      test(pixel, pixel + SIDE);
    }
    return pairs;
  }

  /** For each section, how much one more pixel of it would bring the totals toward the reference's. */
  private gainsBySection(reference: Reference, totals: Totals): Float64Array {
    const { covered, sections, colors, surface } = this.picture;
    const forCoverage = clamp(reference.coverage / totals.coverage - 1, -MAX_GAIN, MAX_GAIN);
    if (!this.tradesArea) return new Float64Array(surface.sections.length).fill(forCoverage);
    const lack = vec3d.subtract(reference.color, totals.color);
    /** Per section: the sum of its pixels' differences from the mean colour, and their number. */
    const sums = new Float64Array(surface.sections.length * 4);
    for (const pixel of covered) {
      for (let i = 0; i < 3; i++) sums[sections[pixel] * 4 + i] += colors[pixel * 3 + i] - totals.color[i];
      sums[sections[pixel] * 4 + 3]++;
    }
    let variance = MIN_CONTRAST ** 2 * vec3d.lengthSq(reference.color) + 1e-6;
    const gains = new Float64Array(surface.sections.length).map((_, section) => {
      const [r, g, b] = [sums[section * 4], sums[section * 4 + 1], sums[section * 4 + 2]];
      const count = sums[section * 4 + 3] || 1;
      variance += (r * r + g * g + b * b) / count / covered.length;
      return (r * lack[0] + g * lack[1] + b * lack[2]) / count;
    });
    return gains.map((gain) => forCoverage + clamp(gain / variance, -MAX_GAIN, MAX_GAIN));
  }

  /** Asks the triangle at `near` to move toward `far` by `distance` pixels. */
  private request(
    { shot, framing }: Reference,
    near: number,
    far: number,
    distance: number,
    weight: number,
  ): void {
    const { corners, shares, surface } = this.picture;
    const axis = Math.abs(far - near) === 1 ? 0 : 1;
    const length = (distance * Math.sign(far - near)) / framing.scale[axis];
    for (let corner = near * 3; corner < near * 3 + 3; corner++) {
      // A row of the joint's matrix is that axis of the picture, in model space.
      const row = surface.joints[corners[corner] * 4] * 12 + axis * 4;
      const at = this.leaders[corners[corner]] * 4;
      const share = shares[corner] * weight;
      for (let i = 0; i < 3; i++) this.requests[at + i] += shot.matrices[row + i] * length * share;
      this.requests[at + 3] += share;
    }
  }

  private move(): void {
    const { leaders, requests, start, maxDistance } = this;
    const { positions } = this.picture.surface;
    const offset = vec3d.create();
    for (let vertex = 0; vertex < leaders.length; vertex++) {
      const at = leaders[vertex] * 4;
      if (requests[at + 3] === 0) continue;
      for (let i = 0; i < 3; i++)
        offset[i] =
          positions[vertex * 3 + i] -
          start[vertex * 3 + i] +
          requests[at + i] / (requests[at + 3] + MIN_SUPPORT);
      const kept = Math.min(maxDistance / Math.sqrt(vec3d.lengthSq(offset)), 1);
      for (let i = 0; i < 3; i++) positions[vertex * 3 + i] = start[vertex * 3 + i] + offset[i] * kept;
    }
    requests.fill(0);
  }
}
