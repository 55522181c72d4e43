import type { ExpressionOptions } from '../../assets/expression.js';
import type { MorphBinding } from '../../assets/skeleton.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import type { MeshNode, Rig } from '../gltf/rig.js';
import { quote } from '../load-job.js';
import { materialBinds0, materialBinds1, type MaterialBind, type MaterialBinds } from './material-binds.js';
import type { Vrm0, Vrm1 } from './schema.js';

/** VRM 0.x presets that 1.0 renamed. */
const PRESET_NAMES = new Map([
  ['a', 'aa'],
  ['i', 'ih'],
  ['u', 'ou'],
  ['e', 'ee'],
  ['o', 'oh'],
  ['joy', 'happy'],
  ['sorrow', 'sad'],
  ['fun', 'relaxed'],
  ['blink_l', 'blinkLeft'],
  ['blink_r', 'blinkRight'],
  ['lookup', 'lookUp'],
  ['lookdown', 'lookDown'],
  ['lookleft', 'lookLeft'],
  ['lookright', 'lookRight'],
]);

interface Bind {
  readonly nodes: readonly MeshNode[];
  readonly index: number | undefined;
  readonly weight: number;
}

function toBindings(json: GltfJson, expression: string, binds: readonly Bind[]): MorphBinding[] {
  const weights = new Map<number, number>();
  for (const { nodes, index = Infinity, weight } of binds) {
    json.job.spend('morph targets', nodes.length);
    const found = nodes.filter(({ morphCount }) => index < morphCount);
    if (found.length === 0)
      json.job.warn(`The expression ${quote(expression)} uses a morph that does not exist.`);
    for (const { firstMorph } of found)
      weights.set(firstMorph + index, (weights.get(firstMorph + index) ?? 0) + weight);
  }
  return [...weights].map(([morph, weight]) => ({ morph, weight }));
}

/** The first to claim a name keeps it. */
function claim(rig: Rig, name: string, expression: ExpressionOptions): void {
  if (name !== '' && !rig.expressions.has(name)) rig.expressions.set(name, expression);
}

/** Each expression can be addressed by its 1.0 preset name, its 0.x preset name and its own name. */
export function addExpressions0(json: GltfJson, rig: Rig, { blendShapeMaster }: Vrm0): MaterialBinds {
  const nodesByMesh = new Map<number | undefined, MeshNode[]>();
  for (const [node, meshNode] of rig.meshNodes) {
    const { mesh } = json.get('nodes', node);
    if (!nodesByMesh.has(mesh)) nodesByMesh.set(mesh, []);
    nodesByMesh.get(mesh)!.push(meshNode);
  }
  const groups = blendShapeMaster.blendShapeGroups.map((group) => {
    const { name, presetName, isBinary, binds } = group;
    const scaled = binds.map(({ mesh, index, weight }) => ({
      nodes: nodesByMesh.get(mesh) ?? [],
      index,
      weight: weight / 100,
    }));
    const preset = presetName.toLowerCase().replace(/^unknown$/, '');
    const expression = { bindings: toBindings(json, name, scaled), isBinary };
    return { name, preset, expression, materials: materialBinds0(json, group) };
  });
  for (const { preset, expression } of groups) claim(rig, PRESET_NAMES.get(preset) ?? preset, expression);
  for (const { name, preset, expression, materials } of groups) {
    // An empty expression must not hide a morph that has its name.
    if (expression.bindings.length + materials.length === 0 && preset !== '') continue;
    claim(rig, preset, expression);
    claim(rig, name, expression);
  }
  // A curve has the first of its expression's names.
  const names = new Map([...rig.expressions].reverse().map(([name, expression]) => [expression, name]));
  const named = groups.filter(({ expression }) => names.has(expression));
  return new Map(named.map(({ expression, materials }) => [names.get(expression)!, materials]));
}

export function addExpressions1(json: GltfJson, rig: Rig, { expressions }: Vrm1): MaterialBinds {
  const materials = new Map<string, MaterialBind[]>();
  for (const [name, source] of [...expressions.preset, ...expressions.custom]) {
    const { morphTargetBinds, isBinary, overrideBlink, overrideLookAt, overrideMouth } = source;
    const rules = { isBinary, overrideBlink, overrideLookAt, overrideMouth };
    if (name !== '' && !materials.has(name)) materials.set(name, materialBinds1(source));
    const binds = morphTargetBinds.map(({ node = -1, index, weight }) => {
      const meshNode = rig.meshNodes.get(node);
      return { nodes: meshNode ? [meshNode] : [], index, weight };
    });
    claim(rig, name, { ...rules, bindings: toBindings(json, name, binds) });
  }
  return materials;
}
