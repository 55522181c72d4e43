// In: the proxy mesh, and what the references show where it covers them. Out: one uv and vertex colour per tetrahedron.
//
// A tetrahedron shows a single texel of each texture. If that texel were a sleeve's cuff of skin, the sleeve would lose
// its colour in the distance. So it takes the point nearest the mean colour of the surface that it replaces, and makes
// up for what the others miss, as in error diffusion.
import { vec3d } from '../../common/math/index.js';
import { IMAGE_SIDE } from './albedo.js';
import { minAlphaOf, type Rasterizer } from './rasterizer.js';
import type { Reference } from './reference.js';
import type { Section } from './surface.js';

/** What one section has covered. */
interface Tally {
  pixelCount: number;
  /** The pixels at which the reference shows the mesh that the section replaces. */
  readonly matches: { reference: Reference; pixel: number }[];
}

const MAX_CANDIDATES = 64;
/** How much a tetrahedron's own colour counts against the whole character's. */
const OWN_WEIGHT = 0.1;

export class FlatColors {
  private tallies: Tally[] = [];
  /** The sum of the references' mean colours, each times the level's coverage. */
  private readonly wanted = vec3d.create();

  constructor(private readonly picture: Rasterizer) {
    this.reset();
  }

  /** Call after drawing the reference's shot. */
  add(reference: Reference): void {
    const { covered, sections, surface } = this.picture;
    vec3d.addScaled(this.wanted, reference.color, covered.length, this.wanted);
    for (const pixel of covered) {
      const tally = this.tallies[sections[pixel]];
      tally.pixelCount++;
      if (reference.sources[pixel] === surface.sections[sections[pixel]].source)
        tally.matches.push({ reference, pixel });
    }
  }

  /** Colours the sections from the shots that were added, and forgets those. */
  choose(): void {
    const { sections, uvs, colors } = this.picture.surface;
    const totalCount = this.tallies.reduce((sum, { pixelCount }) => sum + pixelCount, 0);
    const entries = this.tallies.map(({ pixelCount, matches }, index) => {
      const section = sections[index];
      const at = section.firstVertex;
      const step = Math.ceil(matches.length / MAX_CANDIDATES);
      const sampled = matches.filter((_, match) => match % step === 0);
      const mean = vec3d.create();
      for (const { reference, pixel } of matches)
        for (let i = 0; i < 3; i++) mean[i] += reference.colors[pixel * 3 + i] / matches.length;
      const candidates = sampled.map(({ reference, pixel }) =>
        candidateAt(section, reference.uvs, reference.vertexColors, pixel),
      );
      const color = matches.length > 0 ? mean : candidateAt(section, uvs, colors, at).color;
      return { section, share: pixelCount / totalCount, mean, candidates, color };
    });

    const lack = vec3d.scale(this.wanted, 1 / totalCount);
    for (const { color, share } of entries) vec3d.addScaled(lack, color, -share, lack);
    // The largest first, so that the small ones can make up for them.
    for (const { section, share, mean, candidates } of entries.sort((a, b) => b.share - a.share)) {
      if (candidates.length === 0) continue;
      const target = vec3d.addScaled(mean, lack, 1 / (share + OWN_WEIGHT));
      const cost = ({ color, doubt }: Candidate): number => vec3d.distanceSq(color, target) + doubt;
      const best = candidates.reduce((a, b) => (cost(b) < cost(a) ? b : a));
      const vertexColor = section.mesh.colors ? tinted(best, target) : best.vertexColor;
      const color = candidateAt(section, best.uv, vertexColor, 0).color;
      vec3d.addScaled(lack, vec3d.subtract(mean, color), share, lack);
      for (let vertex = section.firstVertex; vertex < section.endVertex; vertex++) {
        uvs.set(best.uv, vertex * 2);
        colors.set(vertexColor, vertex * 4);
      }
    }
    this.reset();
  }

  private reset(): void {
    this.tallies = this.picture.surface.sections.map(() => ({ pixelCount: 0, matches: [] }));
    this.wanted.fill(0);
  }
}

interface Candidate {
  readonly uv: Float32Array;
  readonly vertexColor: Float32Array;
  /** Linear rgba. */
  readonly color: Float32Array;
  /** The squared difference to the texels around. Images are read coarsely, so at an edge the GPU may see another. */
  readonly doubt: number;
}

function candidateAt(
  { albedo, mesh }: Section,
  uvs: Float32Array,
  colors: Float32Array,
  at: number,
): Candidate {
  const uv = uvs.subarray(at * 2, at * 2 + 2);
  const vertexColor = colors.subarray(at * 4, at * 4 + 4);
  const colorAt = (right: number, down: number): Float32Array => {
    const color = vertexColor.slice();
    albedo(uv[0] + right / IMAGE_SIDE, uv[1] + down / IMAGE_SIDE, color);
    return color;
  };
  const color = colorAt(0, 0);
  let doubt = 0;
  for (const near of [colorAt(-0.5, -0.5), colorAt(-0.5, 0.5), colorAt(0.5, -0.5), colorAt(0.5, 0.5)])
    doubt += vec3d.distanceSq(near, color) + Number(near[3] < minAlphaOf(mesh.material));
  return { uv, vertexColor, color, doubt };
}

/** The vertex colour that brings a candidate nearest to `target`. */
function tinted({ vertexColor, color }: Candidate, target: Float64Array): Float32Array {
  return vertexColor.map((value, channel) =>
    channel < 3 && color[channel] > 0
      ? Math.min(Math.max((value * target[channel]) / color[channel], 0), Math.max(value, 1))
      : value,
  );
}
