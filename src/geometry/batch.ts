import type { Material, Mesh, MeshAttributes } from '../index.js';

/** All the triangles of one mesh LOD and one material: one draw. Arrays are per vertex, and never change. */
export interface Batch {
  readonly level: number;
  readonly material: Material;
  /** xyz, before skinning. */
  readonly positions: Float32Array<ArrayBuffer>;
  /** xyz. Without them the batch is shaded flat. */
  readonly normals: Float32Array<ArrayBuffer> | undefined;
  /**
   * Add this much of the unit vector toward the eye to each posed unit normal. Without it a coarse level is too bright
   * against the light, and too dark with it. From 0 to 1. Default 0.
   */
  readonly normalBend?: number;
  readonly uvs: Float32Array<ArrayBuffer> | undefined;
  /** Linear rgba. */
  readonly colors: Float32Array<ArrayBuffer> | undefined;
  /** @internal Whether `colors` hold only a fitted level's tint, which suits no material but `material`. */
  readonly hasOnlyTint?: boolean;
  /** Four per vertex, for `phalanxSkin`. */
  readonly joints: Uint16Array<ArrayBuffer>;
  readonly weights: Float32Array<ArrayBuffer>;
  /** The fifth to eighth influences, as in `Mesh.extraInfluences`. Undefined if no vertex has any. */
  readonly extraJoints?: Uint16Array<ArrayBuffer>;
  readonly extraWeights?: Float32Array<ArrayBuffer>;
  /** What the `skinning` option asks of this batch. Undefined for linear skinning with four influences. */
  readonly skinning?: { readonly dualQuaternion: boolean; readonly influences: 4 | 8 };
  /** Two per vertex, for `phalanxMorph`. Undefined if nothing in the batch morphs. */
  readonly morphRanges: Uint32Array<ArrayBuffer> | undefined;
  /** One per vertex, for `phalanxIsHidden`. */
  readonly parts: Uint32Array<ArrayBuffer>;
  /** Three per triangle, counter-clockwise seen from outside. */
  readonly indices: Uint32Array<ArrayBuffer>;
}

/** Some of a mesh's triangles. */
export interface Piece extends MeshAttributes {
  readonly mesh: Mesh;
  readonly indices: Uint32Array;
  readonly part: number;
  /** Like `joints`, for the mesh's `extraInfluences`. */
  readonly extraJoints?: Uint16Array;
}

/** Groups the pieces that can share a draw. A mesh without normals needs a shader of its own. */
export function groupPieces(pieces: readonly Piece[]): Piece[][] {
  const groups = new Map<Material, [Piece[], Piece[]]>();
  for (const piece of pieces) {
    if (piece.indices.length === 0) continue;
    const { material, normals } = piece.mesh;
    const pair = groups.get(material) ?? [[], []];
    groups.set(material, pair);
    pair[normals ? 0 : 1].push(piece);
  }
  return [...groups.values()].flat().filter((group) => group.length > 0);
}

/** Keeps only the vertices in use, in the order of their first use. */
export function mergePieces(level: number, pieces: readonly Piece[], normalBend = 0): Batch {
  const indices = new Uint32Array(pieces.reduce((sum, piece) => sum + piece.indices.length, 0));
  let indexCount = 0;
  let vertexCount = 0;
  const kept = pieces.map((piece) => {
    const numbers = new Int32Array(piece.mesh.positions.length / 3).fill(-1);
    const vertices: number[] = [];
    for (const vertex of piece.indices) {
      if (numbers[vertex] < 0) numbers[vertex] = vertexCount + vertices.push(vertex) - 1;
      indices[indexCount++] = numbers[vertex];
    }
    vertexCount += vertices.length;
    return vertices;
  });

  function gather<T extends Float32Array | Uint16Array | Uint32Array>(
    Type: new (length: number) => T,
    width: number,
    read: (piece: Piece) => ArrayLike<number> | number,
  ): T {
    const merged = new Type(vertexCount * width);
    let at = 0;
    pieces.forEach((piece, index) => {
      const source = read(piece);
      for (const vertex of kept[index]) {
        for (let i = 0; i < width; i++)
          merged[at++] = typeof source === 'number' ? source : source[vertex * width + i];
      }
    });
    return merged;
  }
  const floats = (width: number, read: (mesh: Mesh) => Float32Array | number): Float32Array<ArrayBuffer> =>
    gather<Float32Array<ArrayBuffer>>(Float32Array, width, ({ mesh }) => read(mesh));
  const optional = (key: 'normals' | 'uvs' | 'colors', width: number, fallback: number): Batch['uvs'] =>
    pieces.some(({ mesh }) => mesh[key]) ? floats(width, (mesh) => mesh[key] ?? fallback) : undefined;

  return {
    level,
    material: pieces[0].mesh.material,
    positions: floats(3, (mesh) => mesh.positions),
    normals: optional('normals', 3, 0),
    normalBend: pieces[0].mesh.normals ? normalBend : 0,
    uvs: optional('uvs', 2, 0),
    colors: optional('colors', 4, 1),
    joints: gather<Uint16Array<ArrayBuffer>>(Uint16Array, 4, (piece) => piece.joints),
    weights: floats(4, (mesh) => mesh.weights),
    ...(pieces.some(({ extraJoints }) => extraJoints) && {
      extraJoints: gather<Uint16Array<ArrayBuffer>>(Uint16Array, 4, (piece) => piece.extraJoints ?? 0),
      extraWeights: floats(4, (mesh) => mesh.extraInfluences?.weights ?? 0),
    }),
    morphRanges: pieces.some(({ mesh }) => mesh.morphTargets.length > 0)
      ? gather<Uint32Array<ArrayBuffer>>(Uint32Array, 2, (piece) => piece.morphRanges)
      : undefined,
    parts: gather<Uint32Array<ArrayBuffer>>(Uint32Array, 1, (piece) => piece.part),
    indices,
  };
}
