// Reads one primitive's vertices and triangles as they are in the file. The node's transform is not applied.
import { countingIndices, toRgba } from '../../assets/create-mesh.js';
import {
  describeTrimmed,
  emptyInfluences,
  keepHeaviest,
  type Influences,
  type InfluenceSet,
} from '../../assets/mesh-influences.js';
import type { Mesh, MorphTarget } from '../../assets/mesh.js';
import type { LoadJob } from '../load-job.js';
import type { Accessors } from './accessors.js';
import type { Primitive } from './schema.js';

export interface Geometry extends Pick<Mesh, 'positions' | 'normals' | 'uvs' | 'colors' | 'indices'> {
  /** `morph` is an index into the primitive's own targets. */
  readonly targets: readonly MorphTarget[];
}

const [TRIANGLES, STRIP] = [4, 5];
const VERTICES_PER_RANGE = 4096;
const MAX_INFLUENCE_SETS = 16;

/** Reads one primitive. `label` names it in messages. */
export class PrimitiveReader {
  readonly vertexCount: number;

  constructor(
    private readonly job: LoadJob,
    private readonly accessors: Accessors,
    private readonly primitive: Primitive,
    private readonly label: string,
    /** A decoder's triangle list, which replaces the primitive's indices and mode. */
    private readonly faces?: Uint32Array,
  ) {
    const { POSITION } = primitive.attributes;
    if (accessors.width(POSITION) !== 3) throw job.damaged(`the positions of ${label} are not VEC3`);
    this.vertexCount = accessors.count(POSITION);
    job.spend('vertices', this.vertexCount);
  }

  async geometry(uvSet: number): Promise<Geometry> {
    const { job, accessors, primitive, vertexCount } = this;
    const { attributes } = primitive;
    const indices = await this.triangles();
    const colors = await this.attribute(attributes, 'COLOR_0', [3, 4]);
    const targets =
      primitive.targets.length > 0
        ? await (await accessors.json.uncommon()).readMorphTargets(job, this, primitive)
        : [];
    return {
      positions: await accessors.floats(attributes.POSITION),
      normals: await this.attribute(attributes, 'NORMAL', [3]),
      uvs: await this.attribute(attributes, `TEXCOORD_${uvSet}`, [2]),
      colors: colors && toRgba(colors, colors.length / vertexCount),
      indices,
      targets,
    };
  }

  async influences(jointCount: number): Promise<Influences> {
    const { job, accessors, label, vertexCount } = this;
    const sets: InfluenceSet[] = [];
    for (let set = 0; set < MAX_INFLUENCE_SETS; set++) {
      const pair = [`JOINTS_${set}`, `WEIGHTS_${set}`].map((name) => this.primitive.attributes[name]);
      if (pair.some((accessor) => accessor === undefined)) break;
      const width = accessors.width(pair[0]);
      if (
        accessors.width(pair[1]) !== width ||
        pair.some((accessor) => accessors.count(accessor) < vertexCount)
      ) {
        throw job.damaged(
          `JOINTS_${set} and WEIGHTS_${set} of ${label} do not match its ${vertexCount} vertices`,
        );
      }
      sets.push({
        joints: await accessors.integers(pair[0]),
        weights: await accessors.floats(pair[1]),
        width,
      });
    }
    const influences = emptyInfluences(vertexCount);
    await job.inRanges(vertexCount, VERTICES_PER_RANGE, (start, end) =>
      keepHeaviest(sets, jointCount, influences, start, end),
    );
    const { trimmed, unweighted, invalid } = influences;
    if (trimmed > 0) job.warn(describeTrimmed(label, trimmed));
    if (invalid > 0) {
      job.warn(
        `In ${label}, ${invalid} weights are negative or name a joint outside the skin, and were dropped.`,
      );
    }
    if (unweighted > 0)
      job.warn(`In ${label}, ${unweighted} vertices have no weight. Each follows its first joint.`);
    return influences;
  }

  /** Undefined if there is none, or if it does not fit the vertices. */
  async attribute(
    attributes: Primitive['attributes'],
    name: string,
    widths: readonly number[],
  ): Promise<Float32Array | undefined> {
    const { accessors, vertexCount } = this;
    const accessor = attributes[name];
    if (accessor === undefined) return undefined;
    const width = accessors.width(accessor);
    if (widths.includes(width) && accessors.count(accessor) >= vertexCount) {
      const values = await accessors.floats(accessor);
      return values.length > vertexCount * width ? values.subarray(0, vertexCount * width) : values;
    }
    this.job.warn(`In ${this.label}, a ${name} attribute does not match the vertices, and was left out.`);
    return undefined;
  }

  private async triangles(): Promise<Uint32Array> {
    const { job, accessors, vertexCount, faces } = this;
    const { indices: accessor, mode } = faces ? { indices: undefined, mode: TRIANGLES } : this.primitive;
    if (accessor !== undefined && accessors.width(accessor) !== 1) {
      throw job.damaged(`the indices of ${this.label} are not SCALAR`);
    }
    const listed = accessor === undefined ? (faces?.length ?? vertexCount) : accessors.count(accessor);
    const triangleCount = mode === TRIANGLES ? Math.floor(listed / 3) : Math.max(listed - 2, 0);
    job.spend('triangles', triangleCount);
    const source =
      accessor === undefined ? (faces ?? countingIndices(listed)) : await accessors.integers(accessor);
    const indices = new Uint32Array(triangleCount * 3);
    let length = 0;
    await job.inRanges(triangleCount, VERTICES_PER_RANGE * 4, (start, end) => {
      for (let i = start; i < end; i++) {
        const first = mode === TRIANGLES ? i * 3 : i;
        // Every other triangle of a strip runs the other way round.
        const swap = mode === STRIP ? i % 2 : 0;
        const a = source[mode === TRIANGLES || mode === STRIP ? first : 0];
        const b = source[first + 1 + swap];
        const c = source[first + 2 - swap];
        if (a >= vertexCount || b >= vertexCount || c >= vertexCount) continue;
        indices[length++] = a;
        indices[length++] = b;
        indices[length++] = c;
      }
    });
    if (length === indices.length) return indices;
    job.warn(
      `In ${this.label}, ${triangleCount - length / 3} triangles use vertices that do not exist, and were dropped.`,
    );
    return indices.slice(0, length);
  }
}

/** False for points and lines. */
export function isSurface({ mode }: Primitive): boolean {
  return mode >= TRIANGLES;
}
