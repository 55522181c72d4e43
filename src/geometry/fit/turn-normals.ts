// In: a level's picture and the reference for its shot. Out: the level's normals, turned a step toward its lighting.
//
// A coarse level's normals are those of a few vertices, spread over large triangles. Left alone, they catch more or
// less light than the surface that they replace. Near the silhouette they even point away from the eye, so a crowd
// shines against the light. No fixed normal mends that, so the renderers bend them toward the eye by an amount found here.
import { clamp } from '../../common/clamp.js';
import type { Rasterizer } from './rasterizer.js';
import { LIGHTS, type Reference, type Totals } from './reference.js';

/** The turn for an error of 1 in a mean cosine, in radians, at a rate of 1. */
const TURN = 3;
/** The same for an error in the rim. Rims are few pixels, but on a dark or glossy character they are the brightest. */
const RIM_TURN = 8;
/** Beyond this, a corner's normal may turn round as the eye passes behind it. */
const MAX_BEND = 0.8;

export function turnNormals(picture: Rasterizer, reference: Reference, totals: Totals, rate: number): void {
  const { covered, sections, corners, shares, normals: shown, surface } = picture;
  const { matrices } = reference.shot;
  const { normals, joints } = surface;
  const lacks = reference.lighting.map((wanted, light) => (wanted - totals.lighting[light]) * TURN * rate);
  const rimExcess = (totals.rim - reference.rim) * RIM_TURN * rate;
  /** Per vertex: the sum of its pixels' turns in view space, and of their weights. */
  const turns = new Float32Array((normals.length / 3) * 4);
  let towardEye = 0;

  for (let nth = 0; nth < covered.length; nth++) {
    const pixel = covered[nth];
    const at = pixel * 3;
    if (!surface.sections[sections[pixel]].mesh.normals) continue;
    const facing = shown[at + 2];
    const grazing = 1 - Math.max(facing, 0);
    const offRim = rimExcess * grazing * grazing * grazing;
    let x = -shown[at] * facing * offRim;
    let y = -shown[at + 1] * facing * offRim;
    let z = (1 - facing * facing) * offRim;
    for (let index = 0; index < LIGHTS.length; index++) {
      const light = LIGHTS[index];
      const cosine = shown[at] * light[0] + shown[at + 1] * light[1] + shown[at + 2] * light[2];
      if (cosine <= 0) continue;
      x += lacks[index] * (light[0] - shown[at] * cosine);
      y += lacks[index] * (light[1] - shown[at + 1] * cosine);
      z += lacks[index] * (light[2] - shown[at + 2] * cosine);
    }
    towardEye += z / covered.length;
    for (let corner = at; corner < at + 3; corner++) {
      const to = corners[corner] * 4;
      turns[to] += x * shares[corner];
      turns[to + 1] += y * shares[corner];
      turns[to + 2] += z * shares[corner];
      turns[to + 3] += shares[corner];
    }
  }

  picture.normalBend = clamp(picture.normalBend + towardEye, 0, MAX_BEND);

  for (let vertex = 0; vertex * 4 < turns.length; vertex++) {
    if (turns[vertex * 4 + 3] === 0) continue;
    const matrix = joints[vertex * 4] * 12;
    for (let row = 0; row < 3; row++) {
      const along = turns[vertex * 4 + row] / (turns[vertex * 4 + 3] + 0.25);
      for (let i = 0; i < 3; i++) normals[vertex * 3 + i] += matrices[matrix + row * 4 + i] * along;
    }
    const at = vertex * 3;
    const length = Math.sqrt(normals[at] ** 2 + normals[at + 1] ** 2 + normals[at + 2] ** 2) || 1;
    for (let i = 0; i < 3; i++) normals[at + i] /= length;
  }
}
