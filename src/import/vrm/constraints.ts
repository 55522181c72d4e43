import type { VrmConstraint } from '../../assets/vrm.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import { nodeLabel, type Scene } from '../gltf/scene.js';
import { nodeConstraint, type Vector } from './schema.js';

/** A constraint whose joints are still nodes. */
export interface NodeConstraint {
  readonly node: number;
  readonly source: number;
  readonly weight: number;
  readonly kind: { readonly type: 'rotation' } | { readonly type: 'roll' | 'aim'; readonly axis: Vector };
}

function parseAxis(text: string): Vector | undefined {
  const match = /^(Positive|Negative)?([XYZ])$/.exec(text);
  const along = (letter: string): number => (match?.[2] !== letter ? 0 : match[1] === 'Negative' ? -1 : 1);
  return match ? [along('X'), along('Y'), along('Z')] : undefined;
}

/** Every node's constraint, each after the constraints that move the nodes that it reads. */
export function readConstraints(json: GltfJson, scene: Scene): NodeConstraint[] {
  const constraints = new Map<number, NodeConstraint>();
  for (const node of scene.members) {
    const extension = json.nodeExtension(node, 'VRMC_node_constraint');
    if (!extension) continue;
    const { roll, aim, rotation } = json.parse(nodeConstraint, extension, `nodes[${node}]`).constraint;
    const { source, weight = 1 } = roll ?? aim ?? rotation ?? {};
    const axis = parseAxis(roll?.rollAxis ?? aim?.aimAxis ?? '');
    if (!json.has('nodes', source) || source === node || ((roll || aim) && !axis)) {
      json.job.warn(
        `The constraint on ${nodeLabel(json, node)} has no valid source or axis, and was left out.`,
      );
    } else {
      constraints.set(node, {
        node,
        source,
        weight,
        kind: axis ? { type: roll ? 'roll' : 'aim', axis } : { type: 'rotation' },
      });
    }
  }
  return inDependencyOrder(json, scene, constraints);
}

/** Kahn's sort. Step `2n` is "node n's own rotation is final", and step `2n + 1` is "so is its world transform". */
function inDependencyOrder(
  json: GltfJson,
  scene: Scene,
  constraints: Map<number, NodeConstraint>,
): NodeConstraint[] {
  if (constraints.size === 0) return [];
  const dependents = Array.from({ length: scene.parents.length * 2 }, (): number[] => []);
  const waitingFor = new Int32Array(dependents.length);
  const after = (step: number, earlier: number): void => {
    if (earlier < 0) return;
    dependents[earlier].push(step);
    waitingFor[step]++;
  };
  const parentWorldStep = (node: number): number => scene.parents[node] * 2 + 1;
  for (const node of scene.order) {
    after(node * 2 + 1, node * 2);
    after(node * 2 + 1, parentWorldStep(node));
    const constraint = constraints.get(node);
    if (constraint?.kind.type === 'aim') {
      after(node * 2, parentWorldStep(node));
      after(node * 2, parentWorldStep(constraint.source));
    } else if (constraint) {
      after(node * 2, constraint.source * 2);
    }
  }
  const ready = scene.order.map((node) => node * 2).filter((step) => waitingFor[step] === 0);
  for (const step of ready)
    for (const next of dependents[step]) if (--waitingFor[next] === 0) ready.push(next);
  for (const node of constraints.keys()) {
    if (waitingFor[node * 2] > 0)
      json.job.warn(`The constraint on ${nodeLabel(json, node)} depends on a cycle, and was left out.`);
  }
  return ready.flatMap((step) => constraints.get(step / 2) ?? []);
}

export function nameConstraint(
  { node, source, weight, kind }: NodeConstraint,
  names: ReadonlyMap<number, string>,
): VrmConstraint {
  return { joint: names.get(node)!, source: names.get(source)!, weight, ...kind };
}
