// In: a graph, checked for shape. Out: its nodes, each with its offsets in a character's state.
import type * as graph from '../graph.js';
import type { ClipLibrary } from '../../assets/clip-library.js';
import { cached } from '../../common/cached.js';
import { BlendSpace } from '../blend-space.js';
import { Curves } from '../graph-curves.js';
import { graphError, inGraph } from '../graph-error.js';
import type { NodeOf } from '../graph.js';
import { identityOf, withoutLabels } from '../identity.js';
import { resolveMask, type MaskedCurves } from '../masks.js';
import { allNodes, inputsOf, type NodeAt } from '../node-inputs.js';
import { BlendNode } from '../nodes/blend-node.js';
import { CHOICE_SIZE, choiceFields, type ChoiceOptions } from '../nodes/choice-node.js';
import { ClipNode } from '../nodes/clip-node.js';
import { DiscreteNode, type DiscreteOptions } from '../nodes/discrete-node.js';
import type { EventHandover } from '../nodes/event-handover.js';
import { LayerNode } from '../nodes/layer-node.js';
import { MachineNode } from '../nodes/machine-node.js';
import { MACHINE, machineFields } from '../nodes/machine-state.js';
import type { Node } from '../nodes/node.js';
import { ONE_SHOT_SIZE, oneShotFields, OneShotNode } from '../nodes/one-shot-node.js';
import { Overlay } from '../nodes/overlay.js';
import { PLAYED_CLIP, playedClipFields, PlayedClipNode } from '../nodes/played-clip-node.js';
import { RandomChoiceNode } from '../nodes/random-choice-node.js';
import { SyncGroup } from '../nodes/sync-group.js';
import { SyncedClipNode, SyncNode } from '../nodes/sync-nodes.js';
import { TimeScaleNode } from '../nodes/time-scale-node.js';
import { VARIETY_SIZE, varietyFields, VarietyNode } from '../nodes/variety-node.js';
import { collectParameters, type ParameterTable } from '../parameters.js';
import { readGraph } from '../parse-graph.js';
import { BLOCK, HEAD, RAMP } from '../runtime/character-state.js';
import type { ClipInstance, ClipRequest } from '../runtime/clip-instance.js';
import { forEachPlayedRequest } from '../runtime/played-requests.js';
import type { Addressed, CommandTarget, GraphProgram } from '../runtime/program.js';
import { FLAG, type StateGroup, type StateLayout } from '../runtime/state-layout.js';
import { Triggers } from '../runtime/triggers.js';
import { StateChart } from '../state-chart.js';
import { checkOptionsApply, choiceWeights, isAddressable, mainMachineOf, syncMarkers } from '../structure.js';
import { compileRoot } from './compile-root.js';
import { hasVariety, RandomState } from './random-state.js';
import type { IdleOverrides, LocomotionCompiler } from './locomotion-compiler.js';
import { StateAllocator, type StateScope } from './state-allocator.js';

/** Doubles. A larger state is seldom left by everyone at once, or the crowd is small. */
const MAX_RESERVED_STATE = 32;
/** The fade's progress, a clock on each side, and a smoothed position. */
const RAMPS_IN_FADE = 5;

/** Where the compiler registers the graph's clips. */
export interface GraphClips {
  readonly library: ClipLibrary;
  readonly curves?: MaskedCurves;
  /** Adds a request, and returns the library's answer to it. Throws if there is none. */
  addGraphClip(request: ClipRequest): ClipInstance;
}

/** What a node inherits from the nodes above it. */
interface Scope extends StateScope {
  readonly group?: SyncGroup;
  /** Present in a masked layer of the group, whose events fire beside those of its base. */
  readonly handover?: EventHandover;
  /** Present in an additive layer. */
  readonly reference?: graph.Reference;
  readonly isInShot?: boolean;
  /** Present in the idle of a `locomotion` node. */
  readonly idle?: IdleOverrides;
  readonly enclosingStates: Addressed<Node>['enclosingStates'];
  /** The machine that `travel` paths lead to from above, and what starts the names of its states. */
  readonly pathMachine?: graph.GraphNode;
  readonly prefix: string;
}

type Blend = NodeOf<'blend2' | 'blend3' | 'blendSpace1D' | 'blendSpace2D'>;

type Position = Pick<DiscreteOptions, 'space' | 'x' | 'y'>;

/** @param locomotion Needed if the graph has a `locomotion` node. */
export function compileGraph(
  source: unknown,
  clips: GraphClips,
  locomotion?: LocomotionCompiler,
): GraphProgram {
  const { graph: stored, rootPath } = readGraph(source);
  const root = { node: stored.root, path: rootPath };
  const nodes = allNodes(root);
  nodes.forEach(checkOptionsApply);
  const parameters = collectParameters(stored, nodes);
  const triggers = [...parameters.values()].filter(({ kind }) => kind === 'trigger');
  const compiler = new Compiler(clips, parameters, nodes, locomotion);
  const triggerRandom = new Map(triggers.map(({ name }) => [name, compiler.random.addTrigger(name)]));
  const main = mainMachineOf(root)?.node;
  const { root: stateGroup, layout } = compiler.state;
  const scope = {
    ...root,
    enclosingStates: [],
    pathMachine: main,
    prefix: '',
    stateGroup,
    topPath: rootPath,
  };
  const top = compiler.build(root, scope);
  const compiled = compileRoot(locomotion?.wrapRoot(top) ?? top, compiler.targets, triggers, compiler.state);
  const unlabelled = withoutLabels(stored);
  const { masks, hasAdditive, named } = compiler;
  return {
    ...compiled,
    parameters,
    masks,
    hasAdditive,
    named,
    triggers: new Triggers(triggers.map(({ index }) => HEAD.size + index)),
    triggerRandom,
    stateSize: compiler.state.size,
    usualRowSize: compiler.state.size + roomForFade(layout),
    layout,
    graph: unlabelled,
    identity: identityOf(unlabelled),
    stateNames: compiler.stateNames,
    randomState: compiler.random.offsets,
    forEachRequest: (context, visit) => forEachPlayedRequest(layout, context, visit),
    mainMachine: main && compiler.machineByNode.get(main),
  };
}

/**
 * Doubles for the block and the ramps of one fade between states. If rows had to grow for it, a whole crowd that changes state
 * would move to a heap three times the size, in one frame.
 */
function roomForFade({ groups }: StateLayout): number {
  const sizes = groups.flatMap(({ node, lifetime }) =>
    node && lifetime === 'current' ? node.end - node.start : [],
  );
  const largest = sizes.reduce((max, size) => Math.max(max, size), 0);
  return largest > 0 ? BLOCK.size + Math.min(largest, MAX_RESERVED_STATE) + RAMPS_IN_FADE * RAMP.size : 0;
}

/** Every blend is a 2D blend space: its points, and the amounts that give x and y. */
function pointsOf(node: Blend): [(readonly [number, number])[], readonly graph.Amount[]] {
  if (node.type === 'blendSpace2D') return [node.points.map(([point]) => point), node.parameters];
  if (node.type === 'blendSpace1D') return [node.points.map(([x]) => [x, 0]), [node.parameter, 0]];
  return [(node.type === 'blend2' ? [0, 1] : [-1, 0, 1]).map((x) => [x, 0]), [node.amount, 0]];
}

class Compiler {
  readonly state: StateAllocator;
  readonly masks: Float32Array[] = [];
  hasAdditive = false;
  readonly stateNames: string[] = [];
  readonly named: GraphProgram['named'] = {
    stateMachine: new Map(),
    transition: new Map(),
    oneShot: new Map(),
    timeSeek: new Map(),
  };
  readonly machineByNode = new Map<graph.GraphNode, CommandTarget<MachineNode>>();
  readonly targets: CommandTarget<MachineNode | OneShotNode>[] = [];
  readonly random: RandomState;
  private readonly curves = new Curves();
  private readonly instanceByKey = new Map<string, ClipInstance>();

  constructor(
    private readonly clips: GraphClips,
    readonly parameters: ParameterTable,
    nodes: readonly NodeAt[],
    private readonly locomotionCompiler: LocomotionCompiler | undefined,
  ) {
    this.state = new StateAllocator(parameters);
    this.random = new RandomState(this.state, nodes);
  }

  build(at: NodeAt, scope: Scope): Node {
    const start = this.state.size;
    const node = this.buildWithVariety({ ...scope, node: at.node, path: at.path });
    node.start = start;
    node.end = this.state.size;
    return node;
  }

  private buildWithVariety(scope: Scope): Node {
    const { randomStart = false, speedSpread = 0 } = scope.node as graph.VarietyOptions;
    const syncedClips = scope.group?.members;
    const node = this.buildKind(scope);
    if (!hasVariety({ randomStart, speedSpread })) return node;
    if (scope.group?.members !== syncedClips) {
      throw graphError(
        `${scope.path}.${randomStart ? 'randomStart' : 'speedSpread'}`,
        'a synced blend above this node keeps its time. Give the option to that blend.',
      );
    }
    const at = this.state.reserve(VARIETY_SIZE);
    this.state.addPart(scope, { kind: 'variety', name: '', fields: varietyFields(at) });
    return new VarietyNode(node, at, randomStart, speedSpread, this.random.sequenceOf(scope.path));
  }

  private buildKind(scope: Scope): Node {
    const { node } = scope;
    const [input] = inputsOf(scope);
    const alone = { ...scope, group: undefined };
    switch (node.type) {
      case 'clip':
        return this.clip(node, scope);
      case 'locomotion':
        return this.locomotion(node, alone);
      case 'rest':
        return new ClipNode(this.state.clock(scope, '(rest)'));
      case 'add2':
      case 'add3':
      case 'sub2':
        return this.additive(node, scope);
      case 'oneShot':
        return this.oneShot(node, scope);
      case 'randomChoice':
        return this.randomChoice(node, node.autoAdvance ? alone : scope);
      case 'timeScale':
        return new TimeScaleNode(this.build(input, alone), this.state.amount(scope, node.scale));
      case 'timeSeek':
        return this.register(
          node.type,
          node.name,
          { node: this.build(input, alone), enclosingStates: scope.enclosingStates },
          scope,
        );
      case 'transition':
      case 'stateMachine':
        return this.machine(node, alone);
      default:
        return this.blend(node, scope);
    }
  }

  /** Builds an input that starts, fades out and is dropped as a whole. */
  private buildGroup(
    at: NodeAt,
    scope: Scope,
    group: Pick<StateGroup, 'name' | 'statePath' | 'lifetime'>,
  ): StateGroup & { node: Node } {
    const stateGroup = this.state.layout.addGroup({ ...group, id: at.node.id });
    return Object.assign(stateGroup, { node: this.build(at, { ...scope, stateGroup, topPath: at.path }) });
  }

  private register(
    type: keyof GraphProgram['named'],
    name: string,
    target: Addressed<Node>,
    scope: Scope,
  ): Node {
    const table: Map<string, Addressed<Node>> = this.named[type];
    if (table.has(name))
      throw graphError(`${scope.path}.name`, `another node of this kind is named "${name}". Rename one.`);
    table.set(name, target);
    return target.node;
  }

  /** @param group One that belongs to the node, and that every edit of the node keeps. */
  private addTarget<T extends MachineNode | OneShotNode>(
    node: T,
    group: StateGroup,
    scope: Scope,
  ): CommandTarget<T> {
    const { enclosingStates, path } = scope;
    const target = { node, enclosingStates, key: group.index, random: this.random.sequenceOf(path) };
    this.targets.push(target);
    return target;
  }

  private overlay(path: string, mask: graph.Mask | undefined, isAdditive: boolean): Overlay {
    this.hasAdditive ||= isAdditive;
    if (!mask) return new Overlay(undefined, isAdditive);
    const { masks } = this;
    const weights = resolveMask(`${path}.mask`, mask, this.clips.library.skeleton, this.clips.curves);
    const known = masks.findIndex((other) => other.every((weight, i) => weight === weights[i]));
    return new Overlay(known >= 0 ? known : masks.push(weights) - 1, isAdditive);
  }

  private clip(node: NodeOf<'clip'>, scope: Scope): Node {
    const { path, group, reference, isInShot } = scope;
    const { clip: name, loop = isInShot ? 'none' : 'repeat', speed = 1, section, velocity, startAt } = node;
    const isSynced = group !== undefined && speed !== 0;
    const markers = isSynced ? group.markers : undefined;
    const rootMotion = node.rootMotion === true ? undefined : node.rootMotion;
    const wanted = { name, loop, section, velocity, reference, markers, rootMotion, ...scope.idle };
    const key = JSON.stringify([wanted, scope.idle && path]);
    const { request, loops, start } = cached(this.instanceByKey, key, () =>
      inGraph(() => this.clips.addGraphClip({ ...wanted, operation: path })),
    );
    if (!isSynced) return new ClipNode(this.state.clock(scope, name), request, speed, startAt);
    group.members++;
    group.loops ||= loops;
    const lead = startAt === undefined ? 0 : startAt - start;
    return new SyncedClipNode(group, request, speed, lead, scope.handover);
  }

  private locomotion(node: NodeOf<'locomotion'>, scope: Scope): Node {
    const { path, reference } = scope;
    if (scope.idle) throw graphError(path, 'a locomotion node cannot be part of the idle of another.');
    return this.locomotionCompiler!.buildNode(node, {
      path,
      buildIdle: (idle) => this.build(inputsOf(scope)[0], { ...scope, idle, isInShot: false }),
      addClip: (request) => inGraph(() => this.clips.addGraphClip({ ...request, reference })),
    });
  }

  private blend(node: Blend, scope: Scope): Node {
    const { path } = scope;
    const inputs = inputsOf(scope);
    const isSpace = 'points' in node;
    const isDiscrete = isSpace && (node.mode ?? 'interpolated') !== 'interpolated';
    const sync = node.sync ?? (isSpace && !isDiscrete ? 'phase' : undefined);
    // A blend inside a synced blend joins its group, unless it asks for something else.
    const joins =
      sync === undefined ||
      (scope.group && (sync === 'phase' || (sync === 'markers' && scope.group.markers)));
    let group = joins && !isDiscrete ? scope.group : undefined;
    if (!joins && (sync === 'phase' || sync === 'markers'))
      group = new SyncGroup(sync === 'markers' ? syncMarkers(node, path, this.clips.library) : undefined);
    const inner = { ...scope, group, handover: joins ? scope.handover : undefined };

    let blend: Node;
    if (node.type === 'blend2' && node.mask) {
      const layerGroup = node.sync === undefined ? undefined : group;
      const layer = this.build(inputs[1], {
        ...scope,
        group: layerGroup,
        handover: layerGroup?.addHandover(),
      });
      blend = new LayerNode(this.build(inputs[0], inner), layer, {
        sign: 1,
        min: 0,
        max: 1,
        subtracts: false,
        runsAll: sync === 'time',
        amount: this.state.amount(scope, node.amount, node.smoothing),
        overlay: this.overlay(path, node.mask, false),
      });
    } else {
      const { space, x, y } = this.space(node, scope);
      if (isDiscrete) return this.discrete(node, inner, { space, x, y });
      const built = inputs.map((input) => this.build(input, inner));
      blend = new BlendNode(built, space, x, y, sync === 'time');
    }
    if (!group || joins || group.members === 0) return blend;
    const clock = this.state.reserve(group.size);
    this.state.addPart(scope, { kind: 'clock', name: '', fields: group.fields(clock) });
    return new SyncNode(group, clock, blend);
  }

  private discrete(node: NodeOf<'blendSpace1D' | 'blendSpace2D'>, scope: Scope, position: Position): Node {
    const hasPlayedAt = this.state.reserve(1);
    const choice = this.choice(CHOICE_SIZE, inputsOf(scope), (point) => ({
      scope,
      name: String(node.points[point][0]),
      statePath: scope.stateGroup.statePath,
    }));
    const fields = [...choiceFields(choice), { name: 'hasPlayed', at: hasPlayedAt, choices: FLAG }];
    this.state.addPart(scope, { kind: 'discrete', name: '', fields, inputs: choice.groups });
    const carriesTime = node.mode === 'carry';
    return new DiscreteNode(choice, {
      ...position,
      hasPlayedAt,
      carriesTime,
      fade: node.fade ?? 0,
      curve: this.curves.add(scope.path, node.curve),
    });
  }

  private randomChoice(node: NodeOf<'randomChoice'>, scope: Scope): Node {
    const { statePath } = scope.stateGroup;
    const hasChosenAt = this.state.reserve(1);
    const names = node.choices.map((input) => (input.type === 'clip' ? input.clip : input.type));
    const choice = this.choice(CHOICE_SIZE, inputsOf(scope), (i) => ({ scope, name: names[i], statePath }));
    const fields = [...choiceFields(choice), { name: 'hasChosen', at: hasChosenAt, choices: FLAG }];
    this.state.addPart(scope, { kind: 'discrete', name: '', fields, inputs: choice.groups });
    const fade = { fade: node.fade ?? 0, curve: this.curves.add(scope.path, node.curve) };
    return new RandomChoiceNode(choice, {
      weights: choiceWeights(node, scope.path),
      allowsRepeats: node.allowRepeats ?? node.weights !== undefined,
      advance: node.autoAdvance ? fade : undefined,
      hasChosenAt,
      lastChoiceAt: this.random.addLastChoice(scope.path, choice.groups),
      random: this.random.sequenceOf(scope.path),
    });
  }

  private space(node: Blend, scope: Scope): Position {
    const [points, amounts] = pointsOf(node);
    const [x, y] = amounts.map((amount, axis) => {
      const values = points.map((point) => point[axis]);
      return this.state.amount(scope, amount, node.smoothing, Math.max(...values) - Math.min(...values) || 1);
    });
    const triangles = 'triangles' in node ? node.triangles : undefined;
    return { space: new BlendSpace(scope.path, points, triangles), x, y };
  }

  private additive(node: NodeOf<'add2' | 'add3' | 'sub2'>, scope: Scope): Node {
    const inLayer = { ...scope, group: undefined, reference: node.reference ?? 'rest' };
    let result = this.build({ node: node.base, path: `${scope.path}.base` }, scope);
    for (const input of inputsOf(scope)) {
      if (input.node === node.base) continue;
      result = new LayerNode(result, this.build(input, inLayer), {
        amount: this.state.amount(scope, node.amount, node.smoothing),
        sign: 'minus' in node && input.node === node.minus ? -1 : 1,
        min: node.type === 'add3' ? 0 : -Infinity,
        max: Infinity,
        overlay: this.overlay(scope.path, node.mask, true),
        subtracts: node.type === 'sub2',
        runsAll: false,
      });
    }
    return result;
  }

  private oneShot(node: NodeOf<'oneShot'>, scope: Scope): Node {
    const [base, shot] = inputsOf(scope);
    const isAdditive = node.mode === 'add';
    const reference = isAdditive ? (node.reference ?? 'rest') : scope.reference;
    const compiledBase = this.build(base, node.pauseBase ? { ...scope, group: undefined } : scope);
    const shotGroup = this.buildGroup(
      shot,
      { ...scope, group: undefined, reference, isInShot: true },
      { name: 'shot', statePath: scope.stateGroup.statePath, lifetime: 'kept' },
    );
    const fired = new PlayedClipNode(this.state.reserve(PLAYED_CLIP.size));
    const firedGroup = this.state.layout.addGroup({
      ...shotGroup,
      name: 'fired',
      id: undefined,
      node: fired,
    });
    firedGroup.parts.push({ kind: 'clock', name: '', fields: playedClipFields(fired.start) });
    const at = this.state.reserve(ONE_SHOT_SIZE);
    const fields = oneShotFields(at, this.curves.names);
    this.state.addPart(scope, { kind: 'oneShot', name: node.name, fields, inputs: [shotGroup, firedGroup] });
    const compiled = new OneShotNode(compiledBase, shotGroup.node, fired, {
      at,
      reference,
      fadeIn: node.fadeIn ?? 0,
      fadeOut: node.fadeOut ?? 0,
      curve: this.curves.add(scope.path, node.curve),
      curves: this.curves.tables,
      overlay: this.overlay(scope.path, node.mask, isAdditive),
      pausesBase: node.pauseBase ?? false,
      restartDelay: node.autoRestart ? (node.autoRestart.delay ?? 1) : -1,
      randomDelay: node.autoRestart?.randomDelay ?? 0,
    });
    return this.register(node.type, node.name, this.addTarget(compiled, firedGroup, scope), scope);
  }

  private machine(node: NodeOf<'stateMachine' | 'transition'>, scope: Scope): Node {
    const { path } = scope;
    const chart = new StateChart(path, node, this.parameters, this.curves);
    const states = inputsOf(scope);
    const nested = states.map((state) =>
      node.type === 'stateMachine' ? mainMachineOf(state)?.node : undefined,
    );
    const prefix = scope.pathMachine === node || node.name === undefined ? scope.prefix : `${node.name}/`;
    const choice = this.choice(
      MACHINE.size,
      [...states, { node: { type: 'rest' }, path }],
      (state) => {
        const name = chart.names[state] ?? '';
        const statePath = prefix + name;
        return { scope: { ...scope, pathMachine: nested[state], prefix: `${statePath}/` }, name, statePath };
      },
      chart.isResumed,
    );
    const inner = nested.map((machine) => machine && this.machineByNode.get(machine)?.node);
    const compiled = new MachineNode(choice, chart, inner, prefix);
    const fields = machineFields(choice, compiled.destinations);
    this.state.addPart(scope, { kind: node.type, name: node.name ?? '', fields, inputs: choice.groups });
    this.stateNames.push(...chart.names.map((name) => prefix + name));
    const target = this.addTarget(compiled, choice.groups[states.length], scope);
    this.machineByNode.set(node, target);
    return node.name === undefined ? compiled : this.register(node.type, node.name, target, scope);
  }

  /** Inputs that always restart, and that no command can reach while they are not current, share their state. */
  private choice(
    size: number,
    sources: NodeAt[],
    describe: (input: number) => { scope: Scope; name: string; statePath: string },
    isResumed: readonly boolean[] = [],
  ): ChoiceOptions {
    const at = this.state.reserve(size);
    const isKept = sources.map((source, i) => isResumed[i] || allNodes(source).some(isAddressable));
    const groups: (StateGroup & { node: Node })[] = new Array(sources.length);
    const build = (i: number): void => {
      const { scope, ...names } = describe(i);
      const inner = { ...scope, enclosingStates: [...scope.enclosingStates, [at, i] as const] };
      groups[i] = this.buildGroup(sources[i], inner, { ...names, lifetime: isKept[i] ? 'kept' : 'current' });
    };
    for (let i = 0; i < sources.length; i++) if (isKept[i]) build(i);
    this.state.overlap(sources.flatMap((_, i) => (isKept[i] ? [] : () => build(i))));
    return { at, groups, curves: this.curves };
  }
}
