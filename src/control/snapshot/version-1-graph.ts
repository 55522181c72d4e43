// In: a graph. Out: where version 1's compiler put each number of its state.
// This is a record of that compiler, and does not follow the present one. The order of its calls is the layout.
import type { Amount, Curve, Graph, GraphNode, NodeOf } from '../../graph/graph.js';
import { allNodes, inputsOf, type NodeAt } from '../../graph/node-inputs.js';
import { collectParameters } from '../../graph/parameters.js';
import {
  StateLayout,
  type StateField,
  type StateGroup,
  type StatePart,
} from '../../graph/runtime/state-layout.js';
import { mainMachineOf } from '../../graph/structure.js';
import {
  addRoot,
  clockFields,
  fadeFields,
  fieldsAt,
  FLAG,
  HEAD_SIZE,
  NAMED_CURVES,
  type Version1Layout,
} from './version-1-layout.js';

type Blend = NodeOf<'blend2' | 'blend3' | 'blendSpace1D' | 'blendSpace2D'>;

/** The node that is being compiled, and what it inherits. */
interface Scope extends NodeAt {
  readonly group: StateGroup;
  /** The sync group whose clock the clips here follow. */
  readonly sync?: { readonly hasMarkers: boolean; members: number };
}

const STAGES = ['idle', 'waiting', 'playing', 'ending', 'cancelled'];
const URGES = ['patient', 'interrupting', 'forced'];

export function version1Graph(graph: Graph): Version1Layout {
  const compiler = new Version1Compiler();
  const root = addRoot(compiler.layout);
  const top = { node: graph.root, path: '' };
  for (const { name, kind } of collectParameters(graph, allNodes(top)).values()) {
    const choices = { number: undefined, boolean: FLAG, trigger: ['clear', 'fired', 'lapsing'] }[kind];
    const fields = fieldsAt(compiler.reserve(1), { name: kind === 'trigger' ? kind : 'value', choices });
    root.parts.push({ kind: 'parameter', name, fields });
  }
  compiler.build(top, root);
  const { layout, stateSize, starts } = compiler;
  return { layout, stateSize, starts, text: JSON.stringify([graph.root, graph.parameters]) };
}

class Version1Compiler {
  readonly layout = new StateLayout();
  readonly starts = new Map<StateGroup, number>();
  stateSize = HEAD_SIZE;
  /** A custom curve was listed again for each use. */
  private readonly curves = [...NAMED_CURVES];
  /** By machine: the states that `travel` could name. */
  private readonly destinations = new Map<GraphNode | undefined, StateGroup[]>();

  reserve(size: number): number {
    return (this.stateSize += size) - size;
  }

  build({ node, path }: NodeAt, group: StateGroup, sync?: Scope['sync']): void {
    const scope = { node, path, group, sync };
    const inputs = inputsOf(scope);
    switch (node.type) {
      case 'clip':
        if (sync && node.speed !== 0) sync.members++;
        else this.addPart(scope, 'clock', node.clip, clockFields(this.reserve(2)));
        return;
      case 'rest':
        return this.addPart(scope, 'clock', '(rest)', clockFields(this.reserve(2)));
      case 'add2':
      case 'add3':
      case 'sub2':
        this.build(inputs.find((input) => input.node === node.base) as NodeAt, group, sync);
        for (const input of inputs.filter((each) => each.node !== node.base)) {
          this.build(input, group);
          this.smoothing(scope, node.amount, node.smoothing);
        }
        return;
      case 'oneShot':
        return this.oneShot(node, scope);
      case 'timeScale':
      case 'timeSeek':
        return this.build(inputs[0], group);
      case 'transition':
      case 'stateMachine':
        return this.machine(node, scope);
      default:
        // A graph with a later kind of node has no snapshot of version 1, and is refused by its text.
        return this.blend(node as Blend, scope);
    }
  }

  private addPart(
    { path, group }: Scope,
    kind: StatePart['kind'],
    name: string,
    fields: StateField[],
    inputs?: StateGroup[],
  ): void {
    group.parts.push({ kind, name, path, fields, inputs });
  }

  private addCurve(curve: Curve | undefined): void {
    if (typeof curve === 'object') this.curves.push(JSON.stringify(curve));
  }

  private smoothing(scope: Scope, amount: Amount, seconds = 0): void {
    if (typeof amount !== 'string' || seconds <= 0) return;
    const fields = fieldsAt(this.reserve(2), 'value', { name: 'isPrimed', choices: FLAG });
    this.addPart(scope, 'smoothing', amount, fields);
  }

  private blend(node: Blend, scope: Scope): void {
    const inputs = inputsOf(scope);
    const isSpace = 'points' in node;
    const isDiscrete = isSpace && (node.mode ?? 'interpolated') !== 'interpolated';
    const mode = node.sync ?? (isSpace && !isDiscrete ? 'phase' : undefined);
    const joins =
      mode === undefined ||
      (scope.sync && (mode === 'phase' || (mode === 'markers' && scope.sync.hasMarkers)));
    let sync = joins && !isDiscrete ? scope.sync : undefined;
    if (!joins && (mode === 'phase' || mode === 'markers'))
      sync = { hasMarkers: mode === 'markers', members: 0 };

    if (node.type === 'blend2' && node.mask) {
      this.build(inputs[1], scope.group, node.sync === undefined ? undefined : sync);
      this.build(inputs[0], scope.group, sync);
      this.smoothing(scope, node.amount, node.smoothing);
    } else {
      let amounts: readonly Amount[];
      if (node.type === 'blendSpace2D') amounts = node.parameters;
      else amounts = [node.type === 'blendSpace1D' ? node.parameter : node.amount];
      for (const amount of amounts) this.smoothing(scope, amount, node.smoothing);
      if (isDiscrete) {
        const hasPlayed = fieldsAt(this.reserve(1), { name: 'hasPlayed', choices: FLAG });
        const first = this.reserve(5);
        const names = node.points.map(([point]) => String(point));
        const groups = this.choice(inputs, names, []);
        const fields = [...this.choiceFields(first, groups), ...hasPlayed];
        return this.addPart(scope, 'discrete', '', fields, groups);
      }
      for (const input of inputs) this.build(input, scope.group, sync);
    }
    if (sync && !joins && sync.members > 0) this.addPart(scope, 'clock', '', clockFields(this.reserve(2)));
  }

  private oneShot(node: NodeOf<'oneShot'>, scope: Scope): void {
    const [base, shot] = inputsOf(scope);
    this.build(base, scope.group, node.pauseBase ? undefined : scope.sync);
    const group = this.group(shot, 'shot', true);
    const first = this.reserve(6);
    this.addCurve(node.curve);
    const fields = [
      ...fieldsAt(first, { name: 'stage', choices: STAGES }, 'level'),
      ...fadeFields(first + 2, this.curves),
    ];
    this.addPart(scope, 'oneShot', node.name, fields, [group]);
  }

  private machine(node: NodeOf<'stateMachine' | 'transition'>, scope: Scope): void {
    const isMachine = node.type === 'stateMachine';
    const names = Object.keys(isMachine ? node.states : node.inputs);
    const edges = isMachine
      ? (node.transitions ?? [])
      : [...names, ...(node.autoAdvance ?? [])].map(() => ({ curve: node.curve }));
    for (const { curve } of edges) this.addCurve(curve);
    const resumed = isMachine
      ? (node.transitions ?? []).flatMap(({ to, reset }) => (reset === false ? [to] : []))
      : (node.resume ?? []);
    const states = inputsOf(scope);
    const first = this.reserve(9);
    // The last input is the rest pose, which a stopped machine plays.
    const groups = this.choice([...states, { node: { type: 'rest' }, path: '' }], [...names, ''], resumed);
    const nested = isMachine
      ? states.flatMap((state) => this.destinations.get(mainMachineOf(state)?.node) ?? [])
      : [];
    const destinations = [...groups.slice(0, -1), ...nested];
    this.destinations.set(node, destinations);
    const fields = fieldsAt(
      first + 5,
      { name: 'isEntered', choices: FLAG },
      { name: 'isEnded', choices: FLAG },
      { name: 'goal', choices: ['none', ...destinations] },
      { name: 'urge', choices: URGES },
    );
    this.addPart(scope, node.type, node.name ?? '', [...this.choiceFields(first, groups), ...fields], groups);
  }

  private choiceFields(first: number, groups: StateGroup[]): StateField[] {
    return [
      ...fieldsAt(first, { name: 'current', role: 'current', choices: groups }),
      ...fadeFields(first + 1, this.curves),
    ];
  }

  /** The inputs that kept their state came first. The others shared one place after them. */
  private choice(inputs: NodeAt[], names: string[], resumed: readonly string[]): StateGroup[] {
    const isAddressed = ({ node }: NodeAt): boolean => node.type === 'stateMachine' || 'name' in node;
    const isKept = inputs.map((input, i) => resumed.includes(names[i]) || allNodes(input).some(isAddressed));
    const kept = inputs.map((input, i) => (isKept[i] ? this.group(input, names[i], true) : undefined));
    const shared = this.stateSize;
    return inputs.map((input, i) => {
      if (kept[i]) return kept[i];
      const longest = this.stateSize;
      this.stateSize = shared;
      const group = this.group(input, names[i], false);
      this.stateSize = Math.max(this.stateSize, longest);
      return group;
    });
  }

  private group({ node }: NodeAt, name: string, isKept: boolean): StateGroup {
    const group = this.layout.addGroup({ name, statePath: name, lifetime: isKept ? 'kept' : 'current' });
    this.starts.set(group, this.stateSize);
    this.build({ node, path: '' }, group);
    return group;
  }
}
