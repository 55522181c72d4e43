// three.js's objects are recognised by their fields, so the library is not imported.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { multiply } from '../../common/math/mat4.js';
import {
  LevelBuilder,
  readSceneOptions,
  type LevelTriangles,
  type LocalTriangles,
  type SceneLevelOptions,
} from './level-builder.js';

/** An `Object3D` of three.js. */
export interface ThreeObjectLike {
  readonly name: string;
  readonly visible: boolean;
  readonly userData: Record<string, unknown>;
  readonly children: readonly ThreeObjectLike[];
  updateWorldMatrix(updateParents: boolean, updateChildren: boolean): void;
}

interface Matrix {
  readonly elements: number[];
  clone(): Matrix;
}

interface Attribute {
  readonly count: number;
  getX(index: number): number;
  getY(index: number): number;
  getZ(index: number): number;
}

interface Range {
  readonly start: number;
  readonly count: number;
}

/** The fields of `Mesh`, `InstancedMesh`, `BatchedMesh` and `LOD` that are read. */
interface Node extends ThreeObjectLike {
  readonly isMesh?: boolean;
  readonly isSkinnedMesh?: boolean;
  readonly isInstancedMesh?: boolean;
  readonly isBatchedMesh?: boolean;
  readonly isLOD?: boolean;
  readonly levels: readonly { readonly object: Node }[];
  readonly children: readonly Node[];
  readonly matrixWorld: Matrix;
  readonly geometry: {
    readonly attributes: { readonly position?: Attribute };
    readonly index: Attribute | null;
    readonly drawRange: Range;
    readonly isInstancedBufferGeometry?: boolean;
  };
  readonly count: number;
  readonly instanceCount: number;
  readonly maxInstanceCount: number;
  getMatrixAt(instance: number, out: Matrix): void;
  getVisibleAt(instance: number): boolean;
  getGeometryIdAt(instance: number): number;
  getGeometryRangeAt(geometry: number): Range;
}

const OPERATION = 'levelFromThree';

/**
 * The triangles of the meshes under a three.js object, in world space, for `createNavigation`. It leaves out skinned
 * meshes, crowds, and whatever else only a shader places. Of an `LOD` it takes the nearest level.
 *
 * @example
 * const level = levelFromThree(scene, { filter: (mesh) => mesh.name !== 'Sky' });
 */
export function levelFromThree<Mesh extends ThreeObjectLike = ThreeObjectLike>(
  root: ThreeObjectLike,
  options: SceneLevelOptions<Mesh> = {},
): LevelTriangles {
  if (typeof root?.updateWorldMatrix !== 'function')
    throw invalidArgument(OPERATION, 'the root', 'an Object3D, such as a scene or gltf.scene', root);
  checkOptions(OPERATION, options, ['filter', 'includeHidden']);
  const { filter, includeHidden } = readSceneOptions(OPERATION, options);
  const builder = new LevelBuilder(OPERATION);
  const visit = (node: Node): void => {
    if ('crowd' in node) return;
    if (isScenery(node) && filter(node as ThreeObjectLike as Mesh)) addMesh(builder, node, includeHidden);
    // An LOD hides its levels by their distance from the camera.
    const levels = node.isLOD ? node.levels.map(({ object }) => object) : [];
    for (const child of node.children)
      if (levels.includes(child) ? child === levels[0] : child.visible || includeHidden) visit(child);
  };
  root.updateWorldMatrix(true, true);
  if (root.visible || includeHidden) visit(root as Node);
  return builder.finish();
}

function isScenery({ isMesh, isSkinnedMesh, geometry }: Node): boolean {
  return !!isMesh && !isSkinnedMesh && !geometry.isInstancedBufferGeometry;
}

function addMesh(builder: LevelBuilder, mesh: Node, includeHidden: boolean): void {
  const { name, geometry, matrixWorld } = mesh;
  const local = matrixWorld.clone();
  const addInstance = (instance: number, triangles: LocalTriangles): void => {
    mesh.getMatrixAt(instance, local);
    builder.add(name, triangles, multiply(matrixWorld.elements, local.elements));
  };
  if (mesh.isBatchedMesh) {
    const parts: LocalTriangles[] = [];
    for (const instance of batchedInstances(mesh)) {
      if (!mesh.getVisibleAt(instance) && !includeHidden) continue;
      const id = mesh.getGeometryIdAt(instance);
      addInstance(instance, (parts[id] ??= readTriangles(geometry, mesh.getGeometryRangeAt(id))));
    }
    return;
  }
  const triangles = readTriangles(geometry, geometry.drawRange);
  if (!mesh.isInstancedMesh) builder.add(name, triangles, matrixWorld.elements);
  else for (let instance = 0; instance < mesh.count; instance++) addInstance(instance, triangles);
}

/** Deleted instances leave gaps among the ids, which three.js shows only by throwing. */
function batchedInstances(mesh: Node): number[] {
  const instances: number[] = [];
  const { instanceCount, maxInstanceCount } = mesh;
  for (let instance = 0; instances.length < instanceCount && instance < maxInstanceCount; instance++) {
    try {
      mesh.getVisibleAt(instance);
      instances.push(instance);
    } catch {
      continue;
    }
  }
  return instances;
}

/** The getters undo interleaving and quantisation. Only the vertices between those in use are read. */
function readTriangles(
  { attributes: { position }, index }: Node['geometry'],
  { start, count }: Range,
): LocalTriangles {
  const end = position ? Math.min(start + count, (index ?? position).count) : 0;
  const used = Array.from({ length: end - start }, (_, at) => index?.getX(start + at) ?? start + at);
  const first = used.reduce((least, vertex) => Math.min(least, vertex), used[0] ?? 0);
  const last = used.reduce((greatest, vertex) => Math.max(greatest, vertex), -1);
  const positions = new Float64Array((last + 1 - first) * 3);
  for (let vertex = first; position && vertex <= last; vertex++)
    positions.set(
      [position.getX(vertex), position.getY(vertex), position.getZ(vertex)],
      (vertex - first) * 3,
    );
  return { positions, indices: used.map((vertex) => vertex - first), isClockwise: false };
}
