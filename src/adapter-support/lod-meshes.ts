// In: a crowd's batches, one per mesh LOD and material. Out: one mesh per material, which holds all its LODs.
//
// three.js and Babylon.js spend far more on each mesh of a scene than on each indirect draw of a mesh. The GPU picks
// the LODs, so every LOD has to be drawn, and with a mesh per LOD a crowd would cost several times as much.
import type { Batch, CrowdGeometry } from '../geometry/index.js';
import {
  MAX_UINT16,
  packAttributes,
  unpacked,
  type PackedAttribute,
  type PackedAttributes,
} from './packed-attributes.js';
import { partRanges, type PartRange } from './part-ranges.js';

export interface LodMesh extends PackedAttributes {
  readonly material: Batch['material'];
  /** A vertex's part, and its mesh LOD, by which the shader finds the draw list. The high byte of the LOD holds `normalBend`. */
  readonly partAndLevel: PackedAttribute;
  /** Whether it has vertex colours beside the tints of fitted levels. */
  readonly hasOwnColors: boolean;
  /** By mesh LOD, and then by part. */
  readonly ranges: readonly PartRange[];
}

const meshesByGeometry = new WeakMap<CrowdGeometry, LodMesh[]>();

/** Crowds that share a geometry get the same list. */
export function lodMeshes(geometry: CrowdGeometry): readonly LodMesh[] {
  const meshes = meshesByGeometry.get(geometry) ?? groupBatches(geometry.batches).map(joinBatches);
  meshesByGeometry.set(geometry, meshes);
  return meshes;
}

/** A batch without normals is shaded flat, which takes another shader. So does each kind of skinning. */
function groupBatches(batches: readonly Batch[]): Batch[][] {
  const groups: Batch[][] = [];
  for (const batch of batches) {
    const group = groups.find(
      ([{ material, normals, skinning }]) =>
        material === batch.material &&
        !normals === !batch.normals &&
        skinning?.influences === batch.skinning?.influences,
    );
    if (group) group.push(batch);
    else groups.push([batch]);
  }
  return groups;
}

function joinBatches(batches: readonly Batch[]): LodMesh {
  const firstIndices: number[] = [];
  const firstVertices: number[] = [];
  let [vertexCount, indexCount] = [0, 0];
  for (const { indices, parts } of batches) {
    firstIndices.push(indexCount);
    firstVertices.push(vertexCount);
    indexCount += indices.length;
    vertexCount += parts.length;
  }

  const indices = new Uint32Array(indexCount);
  const partsAndLevels = new Uint16Array(vertexCount * 2);
  batches.forEach((batch, at) => {
    const first = firstVertices[at];
    indices.set(
      batch.indices.map((vertex) => first + vertex),
      firstIndices[at],
    );
    batch.parts.forEach((part, vertex) => {
      partsAndLevels[(first + vertex) * 2] = Math.min(part, MAX_UINT16);
      partsAndLevels[(first + vertex) * 2 + 1] =
        batch.level | (Math.round((batch.normalBend ?? 0) * 255) << 8);
    });
  });

  type Attribute =
    | 'positions'
    | 'normals'
    | 'uvs'
    | 'colors'
    | 'joints'
    | 'weights'
    | 'extraJoints'
    | 'extraWeights'
    | 'morphRanges';
  /** Where a batch lacks the attribute, its vertices keep the values that `joined` starts with. */
  function join<T extends Float32Array | Uint16Array | Uint32Array>(key: Attribute, joined: T): T {
    const width = joined.length / vertexCount;
    batches.forEach((batch, at) => joined.set(batch[key] ?? [], firstVertices[at] * width));
    return joined;
  }
  const has = (key: Attribute): boolean => batches.some((batch) => batch[key]);
  const [{ skinning }] = batches;
  const packed = packAttributes({
    positions: join('positions', new Float32Array(vertexCount * 3)),
    normals: has('normals') ? join('normals', new Float32Array(vertexCount * 3)) : undefined,
    uvs: has('uvs') ? join('uvs', new Float32Array(vertexCount * 2)) : undefined,
    colors: has('colors') ? join('colors', new Float32Array(vertexCount * 4).fill(1)) : undefined,
    joints: join('joints', new Uint16Array(vertexCount * 4)),
    weights: join('weights', new Float32Array(vertexCount * 4)),
    skinning,
    ...(skinning?.influences === 8 && {
      extraJoints: join('extraJoints', new Uint16Array(vertexCount * 4)),
      extraWeights: join('extraWeights', new Float32Array(vertexCount * 4)),
    }),
    morphRanges: has('morphRanges') ? join('morphRanges', new Uint32Array(vertexCount * 2)) : undefined,
    indices,
  });
  return {
    ...packed,
    material: batches[0].material,
    partAndLevel: unpacked(partsAndLevels, 2),
    hasOwnColors: batches.some(({ colors, hasOnlyTint }) => colors && !hasOnlyTint),
    ranges: batches.flatMap((batch, at) =>
      partRanges(batch).map((range) => ({ ...range, firstIndex: firstIndices[at] + range.firstIndex })),
    ),
  };
}
