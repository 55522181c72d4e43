import { clamp } from '../../common/clamp.js';
import { vec3d } from '../../common/math/index.js';
import type { Reference, Totals } from './reference.js';

/** The light from all around, beside a sun of 1. */
const AMBIENT = 0.3;
const MAX_GAIN = 2;

/** How a level differs from the full meshes, over several shots together. */
export class Difference {
  private readonly sums = [0, 1].map(() => ({ coverage: 0, frontLight: 0, litColor: vec3d.create() }));

  add(level: Totals, full: Reference): void {
    [level, full].forEach(({ coverage, color, lighting }, at) => {
      const sum = this.sums[at];
      const light = lighting.reduce((mean, cosine) => mean + cosine / lighting.length, AMBIENT);
      sum.coverage += (coverage / full.coverage) * full.area;
      sum.frontLight += lighting[0];
      vec3d.addScaled(sum.litColor, color, light * full.area, sum.litColor);
    });
  }

  /** The distance between the mean lit colours, as a share of the full meshes'. */
  get color(): number {
    const [level, full] = this.sums;
    return vec3d.distance(level.litColor, full.litColor) / vec3d.length(full.litColor) || 0;
  }

  /** The largest relative difference in coverage, lighting or colour. */
  get largest(): number {
    const [level, full] = this.sums;
    const ratios = [level.coverage / full.coverage, level.frontLight / full.frontLight];
    return Math.max(this.color, ...ratios.map((ratio) => Math.abs(ratio - 1)));
  }

  /** The factors for r, g and b that give the level the full meshes' mean colour. */
  get gain(): Float64Array {
    const [level, full] = this.sums;
    return full.litColor.map((value, at) => clamp(value / level.litColor[at] || 1, 1 / MAX_GAIN, MAX_GAIN));
  }
}
