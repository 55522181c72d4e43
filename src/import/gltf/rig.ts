// Chooses which nodes become joints, and names them and the morphs.
import type { JointOptions, MorphOptions } from '../../assets/create-skeleton.js';
import type { ExpressionSet } from '../../assets/expression-set.js';
import type { ExpressionOptions } from '../../assets/expression.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { GltfJson } from './gltf-json.js';
import { nodeTransform } from './node-transform.js';
import type { Scene } from './scene.js';
import type { Primitive } from './schema.js';

export interface MeshNode {
  /** Unique among the nodes that hold meshes. */
  readonly name: string;
  /** Its morphs are consecutive in the skeleton. */
  readonly firstMorph: number;
  readonly morphCount: number;
  /** By KHR_node_visibility, on the node or an ancestor. */
  readonly hidden: boolean;
}

/** The arguments for `buildSkeleton`, and the maps from the file's nodes to its joints and morphs. */
export interface Rig {
  readonly joints: JointOptions[];
  readonly morphs: MorphOptions[];
  readonly expressions: Map<string, ExpressionOptions>;
  /** `expressions`, linked. Only a VRM has any. */
  expressionSet?: ExpressionSet;
  humanoid?: Record<string, string>;
  /** By node. */
  readonly jointNames: ReadonlyMap<number, string>;
  /** By node, in scene order. */
  readonly meshNodes: ReadonlyMap<number, MeshNode>;
}

/** What an extension says about nodes. */
export interface NodeRoles {
  /** These nodes must be joints. Where names clash, they keep theirs. */
  readonly required: Iterable<number>;
  /** These nodes only hold data. They become joints only if a joint is their descendant. */
  readonly excluded: Iterable<number>;
}

export function isSkinned(json: GltfJson, node: number, { attributes }: Primitive): boolean {
  const { skin } = json.get('nodes', node);
  const hasJoints = skin !== undefined && json.get('skins', skin).joints.length > 0;
  return hasJoints && 'JOINTS_0' in attributes && 'WEIGHTS_0' in attributes;
}

export async function readRig(
  json: GltfJson,
  scene: Scene,
  moved: Iterable<number>,
  roles?: NodeRoles,
): Promise<Rig> {
  const { job } = json;
  const morphs: MorphOptions[] = [];
  const meshNodes = await readMeshNodes(json, scene, morphs);
  const bones = new Set([...skinJoints(json, scene, meshNodes.keys()), ...(roles?.required ?? [])]);
  const nodes = chooseJoints(json, scene, bones, new Set(moved), new Set(roles?.excluded));
  job.check('joints', nodes.length);

  const ownName = (node: number): string => json.get('nodes', node).name;
  const rank = (node: number): number => (!ownName(node) ? 2 : bones.has(node) ? 0 : 1);
  const ranked = [...nodes].sort((a, b) => rank(a) - rank(b));
  const names = uniqueNames(ranked.map((node) => ownName(node) || `node_${node}`));
  const jointNames = new Map(ranked.map((node, index) => [node, names[index]]));
  const joints: JointOptions[] = [];
  for (const node of nodes) {
    const transform = await nodeTransform(json, node);
    joints.push({ name: jointNames.get(node)!, parent: jointNames.get(scene.parents[node]), ...transform });
    await job.pause();
  }
  return { joints, morphs, expressions: new Map(), jointNames, meshNodes };
}

async function readMeshNodes(
  json: GltfJson,
  scene: Scene,
  morphs: MorphOptions[],
): Promise<Map<number, MeshNode>> {
  const { job } = json;
  const nodes = scene.members.filter((node) => json.get('nodes', node).mesh !== undefined);
  const wantedNames: string[] = [];
  for (const node of nodes) {
    const { name, mesh } = json.get('nodes', node);
    const { name: meshName, primitives } = json.get('meshes', mesh!);
    job.spend('meshes', primitives.length);
    wantedNames.push(name || meshName || `node_${node}`);
    await job.pause();
  }
  const names = uniqueNames(wantedNames);
  const hidden = new Set<number>();
  for (const node of scene.members) {
    const { visible } = json.get('nodes', node).extensions.KHR_node_visibility;
    if (!visible || hidden.has(scene.parents[node])) hidden.add(node);
  }
  const meshNodes = new Map<number, MeshNode>();
  for (const [index, node] of nodes.entries()) {
    const [name, firstMorph] = [names[index], morphs.length];
    const { primitives } = json.get('meshes', json.get('nodes', node).mesh!);
    if (primitives.some(({ targets }) => targets.length > 0))
      morphs.push(...(await json.uncommon()).nameMorphs(json, node, name));
    meshNodes.set(node, {
      name,
      firstMorph,
      morphCount: morphs.length - firstMorph,
      hidden: hidden.has(node),
    });
  }
  return meshNodes;
}

/** The joints of the scene's meshes' skins, wherever they are, and the joints of other skins that lie in the scene. */
function skinJoints(json: GltfJson, scene: Scene, meshNodes: Iterable<number>): number[] {
  const used = new Set([...meshNodes].map((node) => json.get('nodes', node).skin));
  const members = new Set(scene.members);
  return json.list('skins').flatMap((_, skin) => {
    const { joints } = json.get('skins', skin);
    json.job.spend('skin joints', joints.length);
    return joints.filter((node) => (used.has(skin) ? json.get('nodes', node) : members.has(node)));
  });
}

function chooseJoints(
  json: GltfJson,
  scene: Scene,
  bones: ReadonlySet<number>,
  moved: ReadonlySet<number>,
  excluded: ReadonlySet<number>,
): number[] {
  const kept = new Set<number>();
  const keepWithAncestors = (start: number): void => {
    for (let node = start; node >= 0 && !kept.has(node); node = scene.parents[node]) kept.add(node);
  };
  bones.forEach(keepWithAncestors);
  for (const node of scene.members) {
    const { mesh } = json.get('nodes', node);
    const primitives = mesh === undefined ? [] : json.get('meshes', mesh).primitives;
    const holdsRigidMesh = primitives.some((primitive) => !isSkinned(json, node, primitive));
    if (holdsRigidMesh || (moved.has(node) && !excluded.has(node))) keepWithAncestors(node);
  }
  // Empty nodes under the rig are sockets and spring tails. A scene of nothing else is a bare skeleton.
  const isBare = kept.size === 0;
  const underRig = new Set<number>();
  for (const node of isBare ? scene.members : scene.order) {
    if (!isBare && !kept.has(node) && !underRig.has(scene.parents[node])) continue;
    underRig.add(node);
    const { mesh, camera, extensions } = json.get('nodes', node);
    const isEmpty = mesh === undefined && camera === undefined && !extensions.KHR_lights_punctual;
    if (isEmpty && !excluded.has(node)) keepWithAncestors(node);
  }
  if (kept.size === 0) throw json.job.error('invalid-file', 'its scene has no meshes or joints to animate.');
  return scene.order.filter((node) => kept.has(node));
}
