// Babylon.js's objects are recognised by their fields, so the library is not imported.
import { checkOptions, invalidArgument } from '../../common/check.js';
import { identity, inverse, multiply } from '../../common/math/mat4.js';
import {
  LevelBuilder,
  readSceneOptions,
  type LevelTriangles,
  type LocalTriangles,
  type SceneLevelOptions,
} from './level-builder.js';

/** An `AbstractMesh` of Babylon.js. */
export interface BabylonMeshLike {
  readonly name: string;
  readonly isVisible: boolean;
  readonly checkCollisions: boolean;
  isEnabled(): boolean;
  computeWorldMatrix(force?: boolean): { readonly m: ArrayLike<number> };
}

export interface BabylonLevelOptions<Mesh> extends SceneLevelOptions<Mesh> {
  /**
   * The `CrowdMesh` in whose space the agents walk. Needed only if you have moved, turned or scaled it. Default: the
   * space of a new one, which in a left-handed scene has x mirrored.
   */
  crowdMesh?: BabylonMeshLike;
}

/** The fields of `Mesh` and `InstancedMesh` that are read. */
interface Node extends BabylonMeshLike {
  readonly sourceMesh?: Node;
  readonly parent: object | null;
  readonly skeleton: object | null;
  readonly infiniteDistance: boolean;
  /** True for a lower level of detail of another mesh. */
  readonly isBlocked: boolean;
  readonly sideOrientation: number;
  readonly material: { readonly sideOrientation: number | null } | null;
  readonly thinInstanceCount?: number;
  getClassName(): string;
  getScene(): { readonly useRightHandedSystem: boolean };
  getVerticesData(kind: 'position'): ArrayLike<number> | null;
  getIndices(): ArrayLike<number> | null;
  thinInstanceGetWorldMatrices(): { readonly m: ArrayLike<number> }[];
}

const OPERATION = 'levelFromBabylon';
/** Babylon.js's `ClockWiseSideOrientation`. */
const CLOCKWISE = 0;

/**
 * The triangles of a Babylon.js scene, or of a list of meshes, for `createNavigation`. They are in the crowd's space,
 * which is right-handed. It leaves out skinned meshes, crowds, lines, skyboxes and lower levels of detail.
 *
 * @example
 * const level = levelFromBabylon(scene, { filter: (mesh) => mesh.checkCollisions });
 */
export function levelFromBabylon<Mesh extends BabylonMeshLike>(
  scene: { readonly meshes: readonly Mesh[] } | readonly Mesh[],
  options: BabylonLevelOptions<Mesh> = {},
): LevelTriangles {
  const isMesh = (mesh: BabylonMeshLike): boolean =>
    typeof (mesh as Node | null)?.getVerticesData === 'function';
  const meshes: readonly Mesh[] = Array.isArray(scene)
    ? scene
    : (scene as { meshes: readonly Mesh[] })?.meshes;
  if (!Array.isArray(meshes) || !meshes.every(isMesh))
    throw invalidArgument(OPERATION, 'the scene', 'a Scene or a list of meshes', scene);
  checkOptions(OPERATION, options, ['filter', 'includeHidden', 'crowdMesh']);
  const { filter, includeHidden } = readSceneOptions(OPERATION, options);
  const { crowdMesh } = options;
  if (crowdMesh !== undefined && !isMesh(crowdMesh))
    throw invalidArgument(OPERATION, 'crowdMesh', 'a CrowdMesh', crowdMesh);

  const builder = new LevelBuilder(OPERATION);
  const read = new Map<Node, LocalTriangles>();
  for (const mesh of meshes as readonly (Mesh & Node)[]) {
    const source = mesh.sourceMesh ?? mesh;
    if (!isScenery(source) || !(includeHidden || (mesh.isVisible && mesh.isEnabled())) || !filter(mesh))
      continue;
    if (!read.has(source)) read.set(source, readTriangles(source));
    const toCrowd = multiply(sceneToCrowd(mesh, crowdMesh), worldMatrix(mesh));
    const count = mesh.thinInstanceCount ?? 0;
    if (count === 0) builder.add(mesh.name, read.get(source)!, toCrowd);
    for (const { m } of count > 0 ? mesh.thinInstanceGetWorldMatrices().slice(0, count) : [])
      builder.add(mesh.name, read.get(source)!, multiply(toCrowd, Float64Array.from(m)));
  }
  return builder.finish();
}

function isScenery(mesh: Node): boolean {
  const isCrowd = 'crowd' in mesh || (mesh.parent !== null && 'crowd' in mesh.parent);
  return (
    !isCrowd &&
    !mesh.skeleton &&
    !mesh.infiniteDistance &&
    !mesh.isBlocked &&
    !/Line/.test(mesh.getClassName())
  );
}

function worldMatrix(mesh: BabylonMeshLike): Float64Array {
  return Float64Array.from(mesh.computeWorldMatrix(true).m);
}

function sceneToCrowd(mesh: Node, crowdMesh: BabylonMeshLike | undefined): Float64Array {
  if (crowdMesh) return inverse(worldMatrix(crowdMesh));
  const matrix = identity();
  if (!mesh.getScene().useRightHandedSystem) matrix[0] = -1;
  return matrix;
}

function readTriangles(mesh: Node): LocalTriangles {
  const positions = mesh.getVerticesData('position') ?? [];
  const indices = mesh.getIndices();
  // Babylon.js names the winding as it appears on the screen, so the scene's handedness reverses it.
  const isClockwiseOnScreen = (mesh.material?.sideOrientation ?? mesh.sideOrientation) === CLOCKWISE;
  return {
    positions,
    indices: indices?.length ? indices : Array.from({ length: positions.length / 3 }, (_, vertex) => vertex),
    isClockwise: isClockwiseOnScreen === mesh.getScene().useRightHandedSystem,
  };
}
