import { checkBoolean, invalidArgument } from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { determinant } from '../../common/math/mat4.js';
import { MAX_TRIANGLES } from '../level.js';

/** Triangles in world space, counter-clockwise from the front. */
export interface LevelTriangles {
  readonly positions: Float64Array<ArrayBuffer>;
  readonly indices: Uint32Array<ArrayBuffer>;
}

/** Which of a scene's meshes are the level. */
export interface SceneLevelOptions<Mesh> {
  /** Return false to leave a mesh out, as for the sky, grass or a door. Its children are asked about separately. */
  filter?: (mesh: Mesh) => boolean;
  /** True takes hidden meshes too, such as collision meshes. Default false. */
  includeHidden?: boolean;
}

/** A mesh's triangles in its own space. */
export interface LocalTriangles {
  readonly positions: ArrayLike<number>;
  readonly indices: ArrayLike<number>;
  readonly isClockwise: boolean;
}

export function readSceneOptions<Mesh>(
  operation: string,
  { filter = () => true, includeHidden = false }: SceneLevelOptions<Mesh>,
): Required<SceneLevelOptions<Mesh>> {
  if (typeof filter !== 'function') throw invalidArgument(operation, 'filter', 'a function', filter);
  return { filter, includeHidden: checkBoolean(operation, 'includeHidden', includeHidden) };
}

/** Collects placed meshes into one list of triangles. */
export class LevelBuilder {
  private readonly placed: { name: string; mesh: LocalTriangles; matrix: number[] | Float64Array }[] = [];
  private numbers = 0;
  private corners = 0;

  constructor(private readonly operation: string) {}

  /** @param matrix To world space, in column-major order. It is kept, and not copied. */
  add(name: string, mesh: LocalTriangles, matrix: number[] | Float64Array): void {
    this.placed.push({ name, mesh, matrix });
    this.numbers += mesh.positions.length;
    this.corners += mesh.indices.length - (mesh.indices.length % 3);
    if (this.corners <= 3 * MAX_TRIANGLES) return;
    throw new PhalanxError(
      'limit-exceeded',
      `${this.operation}: with "${name}" the level has over ${MAX_TRIANGLES} triangles. Leave out detail with filter.`,
    );
  }

  finish(): LevelTriangles {
    const positions = new Float64Array(this.numbers);
    const indices = new Uint32Array(this.corners);
    let [number, corner] = [0, 0];
    for (const { name, mesh, matrix } of this.placed) {
      const first = number / 3;
      for (let at = 0; at < mesh.positions.length; at += 3) {
        const [x, y, z] = [mesh.positions[at], mesh.positions[at + 1], mesh.positions[at + 2]];
        for (let axis = 0; axis < 3; axis++) {
          const value = matrix[axis] * x + matrix[4 + axis] * y + matrix[8 + axis] * z + matrix[12 + axis];
          if (!Number.isFinite(value))
            throw invalidArgument(this.operation, `each position of "${name}"`, 'finite', value);
          positions[number++] = value;
        }
      }
      const second = mesh.isClockwise === determinant(matrix) < 0 ? 1 : 2;
      for (let at = 0; at + 2 < mesh.indices.length; at += 3) {
        indices[corner++] = first + mesh.indices[at];
        indices[corner++] = first + mesh.indices[at + second];
        indices[corner++] = first + mesh.indices[at + 3 - second];
      }
    }
    return { positions, indices };
  }
}
