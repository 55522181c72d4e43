// In: the corners that became vertices. Out: a Mesh's arrays, in its skin's space.
import type { Influences } from '../../assets/mesh-influences.js';
import type { ExtraInfluences, MorphTarget } from '../../assets/mesh.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import type { LoadJob } from '../load-job.js';
import type { Morph } from './blend-shapes.js';
import type { Attribute, Polygons } from './polygons.js';
import { arrayOf } from './records.js';

const VERTICES_PER_RANGE = 4096;

export class VertexReader {
  readonly count: number;
  private readonly normalMatrix: Float64Array;

  /** `corners` has one per vertex. `label` names the mesh in messages. */
  constructor(
    private readonly job: LoadJob,
    private readonly polygons: Polygons,
    private readonly corners: Uint32Array,
    private readonly pointMatrix: Float64Array,
    private readonly label: string,
  ) {
    this.count = corners.length;
    job.spend('vertices', this.count);
    this.normalMatrix = normalMatrixOf(pointMatrix);
  }

  positions(): Promise<Float32Array> {
    const { polygons } = this;
    const points = {
      values: polygons.points,
      width: 3,
      offset: (corner: number) => polygons.pointOf(corner) * 3,
    };
    return this.read(points, [0, 0, 0], (value) => vec3d.transformMat4(value, this.pointMatrix, value));
  }

  normals(attribute: Attribute): Promise<Float32Array> {
    return this.read(attribute, [0, 1, 0], (value) =>
      vec3d.normalize(vec3d.transformMat4Upper3x3(value, this.normalMatrix, value), value),
    );
  }

  /** FBX's v runs up an image, and ours runs down. */
  uvs(attribute: Attribute): Promise<Float32Array> {
    return this.read(attribute, [0, 0], (value) => (value[1] = 1 - value[1]));
  }

  colors(attribute: Attribute): Promise<Float32Array> {
    return this.read(attribute, [1, 1, 1, 1], () => {});
  }

  /** Copies each vertex's joints and weights from its point's. */
  async influences(byPoint: Influences): Promise<Pick<Influences, 'joints' | 'weights' | 'extraInfluences'>> {
    const extraInfluences = byPoint.extraInfluences && (await this.fourInfluences(byPoint.extraInfluences));
    return { ...(await this.fourInfluences(byPoint)), extraInfluences };
  }

  private async fourInfluences(byPoint: ExtraInfluences): Promise<ExtraInfluences> {
    const [joints, weights] = [new Uint16Array(this.count * 4), new Float32Array(this.count * 4)];
    await this.eachVertex((vertex, corner) => {
      const from = this.polygons.pointOf(corner) * 4;
      for (let i = 0; i < 4; i++) {
        joints[vertex * 4 + i] = byPoint.joints[from + i];
        weights[vertex * 4 + i] = byPoint.weights[from + i];
      }
    });
    return { joints, weights };
  }

  /** Undefined if the morph moves none of these vertices. */
  async morphTarget(morph: Morph, hasNormals: boolean): Promise<MorphTarget | undefined> {
    this.job.spend('morph targets', 1);
    this.job.spend('morph offsets', this.count);
    const positions = await this.offsets(morph, 'Vertices', this.pointMatrix);
    const normals =
      positions && hasNormals ? await this.offsets(morph, 'Normals', this.normalMatrix) : undefined;
    return positions && { morph: morph.index, positions, normals };
  }

  private async offsets(
    { shapes }: Morph,
    array: string,
    matrix: Float64Array,
  ): Promise<Float32Array | undefined> {
    const { job, polygons } = this;
    // A shape lists only the points that it moves.
    const byPoint = new Map<number, number[]>();
    for (const [shape, factor] of shapes) {
      const [points, values] = [arrayOf(shape, 'Indexes'), arrayOf(shape, array)];
      await job.inRanges(
        Math.min(points.length, Math.floor(values.length / 3)),
        VERTICES_PER_RANGE,
        (start, end) => {
          for (let entry = start; entry < end; entry++) {
            const offset = [values[entry * 3], values[entry * 3 + 1], values[entry * 3 + 2]];
            if (offset.every((value) => value === 0) || !offset.every(isFloat)) continue;
            vec3d.transformMat4Upper3x3(offset, matrix, offset);
            byPoint.set(
              points[entry],
              vec3d.addScaled(byPoint.get(points[entry]) ?? [0, 0, 0], offset, factor, offset),
            );
          }
        },
      );
    }
    if (byPoint.size === 0) return undefined;
    let offsets: Float32Array | undefined;
    await this.eachVertex((vertex, corner) => {
      const offset = byPoint.get(polygons.pointOf(corner));
      if (offset?.every(isFloat)) (offsets ??= new Float32Array(this.count * 3)).set(offset, vertex * 3);
    });
    return offsets;
  }

  /** `convert` changes one vertex's numbers in place. `fallback` stands for those that are missing or not finite. */
  private async read(
    { values, width, offset }: Attribute,
    fallback: readonly number[],
    convert: (value: number[]) => unknown,
  ): Promise<Float32Array> {
    const result = new Float32Array(this.count * width);
    const value = [...fallback];
    let notFinite = 0;
    await this.eachVertex((vertex, corner) => {
      const at = offset(corner);
      for (let i = 0; i < width; i++) value[i] = values[at + i] ?? fallback[i];
      convert(value);
      const isValid = value.every(isFloat);
      if (!isValid) notFinite++;
      for (let i = 0; i < width; i++) result[vertex * width + i] = isValid ? value[i] : fallback[i];
    });
    if (notFinite > 0)
      this.job.warn(
        `In ${this.label}, ${notFinite} vertices have numbers that are not finite, which were reset.`,
      );
    return result;
  }

  private eachVertex(visit: (vertex: number, corner: number) => void): Promise<void> {
    return this.job.inRanges(this.count, VERTICES_PER_RANGE, (start, end) => {
      for (let vertex = start; vertex < end; vertex++) visit(vertex, this.corners[vertex]);
    });
  }
}

function isFloat(value: number): boolean {
  return Number.isFinite(Math.fround(value));
}

/** The inverse transpose, scaled to unit volume so that a blend shape's normal offsets keep their size. */
function normalMatrixOf(matrix: Float64Array): Float64Array {
  const inverse = mat4d.inverse(matrix);
  const size = Math.cbrt(Math.abs(mat4d.determinant(matrix)));
  return inverse.map((_, at) => inverse[(at % 4) * 4 + (at >> 2)] * size);
}
