// The states and edges of a state machine or a transition node, checked and numbered.
import { Condition } from './condition.js';
import type { Curves } from './graph-curves.js';
import type { NodeOf, StateTransition } from './graph.js';
import { graphError, unknownInGraph } from './graph-error.js';
import { GRAPH_LIMITS } from './limits.js';
import type { ParameterInfo, ParameterTable } from './parameters.js';

/** The `to` of an edge that finishes the machine. */
export const END = -1;

export interface Edge {
  /** Undefined for an edge from every state but `to` and the final states. */
  readonly from: ReadonlySet<number> | undefined;
  readonly to: number;
  /** Seconds. */
  readonly fade: number;
  /** Index into `Curves.tables`. */
  readonly curve: number;
  readonly switch: NonNullable<StateTransition['switch']>;
  readonly isAuto: boolean;
  readonly condition: Condition | undefined;
  /** The index of a parameter that must be set, or -1. */
  readonly trigger: number;
  /** Indices of all the triggers that it reads, and so consumes. */
  readonly triggers: readonly number[];
  readonly priority: number;
  readonly cost: number;
  readonly resets: boolean;
}

export function isConditional(edge: Edge): boolean {
  return edge.condition !== undefined || edge.trigger >= 0;
}

/** A transition node is a machine in which every input is one step from every other. */
function transitionsOf(path: string, node: NodeOf<'transition'>): StateTransition[] {
  const names = Object.keys(node.inputs);
  for (const field of ['autoAdvance', 'resume'] as const) {
    const unknown = node[field]?.find((name) => !names.includes(name));
    if (unknown !== undefined) throw unknownInGraph(`${path}.${field}`, 'input', unknown, names);
  }
  const into = (to: string): StateTransition => ({
    from: '*',
    to,
    reset: !node.resume?.includes(to),
  });
  const advances = (node.autoAdvance ?? []).map((from): StateTransition => {
    const next = names[(names.indexOf(from) + 1) % names.length];
    return { ...into(next), from, switch: 'atEnd', auto: true, cost: Infinity };
  });
  return [...names.map(into), ...advances];
}

/** The structure that all characters share. Which state a character is in lives in the controller. */
export class StateChart {
  readonly names: readonly string[];
  readonly start: number;
  /** By state: the edges that fire by themselves, best first. */
  readonly autoEdges: readonly (readonly Edge[])[];
  /** By state: the edges into a final state that a condition or a trigger sets off at once. */
  readonly finalEdges: readonly (readonly Edge[])[];
  /** By state: whether the machine is over when that state is. */
  readonly endsMachine: readonly boolean[];
  /** By state: whether no travel and no transition leaves it. */
  readonly isFinal: readonly boolean[];
  /** By state: whether some edge enters it without a reset. */
  readonly isResumed: readonly boolean[];
  private readonly edges: readonly Edge[];
  /** By state: the direct edge that `travel` uses when no path leads there. */
  private readonly jumps: readonly Edge[];
  private readonly routesByGoal: (Edge | undefined)[][] = [];
  private readonly indexByName: ReadonlyMap<string, number>;

  constructor(
    path: string,
    node: NodeOf<'stateMachine' | 'transition'>,
    private readonly parameters: ParameterTable,
    private readonly curves: Curves,
  ) {
    const isMachine = node.type === 'stateMachine';
    const names = (this.names = Object.keys(isMachine ? node.states : node.inputs));
    if (names.length === 0 || names.length > GRAPH_LIMITS.states)
      throw graphError(path, `it needs from 1 to ${GRAPH_LIMITS.states} states, not ${names.length}.`);
    const badName = names.find((name) => name === '' || name === '*' || name.includes('/'));
    if (badName !== undefined)
      throw graphError(path, `a state's name may not be empty, be "*" or contain "/", as "${badName}" does.`);
    this.indexByName = new Map(names.map((name, state) => [name, state]));
    this.start = this.stateNamed(`${path}.start`, node.start ?? names[0]);
    const final = new Set(isMachine ? node.final?.map((name) => this.stateNamed(`${path}.final`, name)) : []);
    this.isFinal = names.map((_, state) => final.has(state));

    const defaults = { fade: node.fade, curve: node.curve };
    this.jumps = names.map((to) => this.edgeOf(path, { ...defaults, from: '*', to }));
    const transitions = isMachine ? (node.transitions ?? []) : transitionsOf(path, node);
    const edges = (this.edges = transitions.map((transition, i) =>
      this.edgeOf(isMachine ? `${path}.transitions[${i}]` : path, { ...defaults, ...transition }),
    ));
    const automatic = edges.filter((edge) => edge.isAuto).sort((a, b) => a.priority - b.priority);
    this.autoEdges = names.map((_, state) => automatic.filter((edge) => this.leaves(edge, state)));
    this.finalEdges = this.autoEdges.map((own) =>
      own.filter((edge) => final.has(edge.to) && isConditional(edge) && edge.switch !== 'atEnd'),
    );
    this.isResumed = names.map((_, state) => edges.some((edge) => edge.to === state && !edge.resets));
    this.endsMachine = names.map(
      (_, state) =>
        !edges.some((edge) => edge.from?.has(state)) ||
        this.autoEdges[state].some((edge) => edge.to === END && !isConditional(edge)),
    );
    this.checkInstantCycles(path);
  }

  /** The first edge on the cheapest path, or a jump if there is no path. */
  firstHop(from: number, goal: number): Edge {
    const routes = (this.routesByGoal[goal] ??= this.routesTo(goal));
    return routes[from] ?? this.jumps[goal];
  }

  /** Dijkstra's search, outward from the goal. */
  private routesTo(goal: number): (Edge | undefined)[] {
    const hops = this.names.map((): Edge | undefined => undefined);
    const costs = this.names.map((_, state) => (state === goal ? 0 : Infinity));
    const open = new Set(this.names.keys());
    for (;;) {
      let nearest = -1;
      for (const state of open) if (costs[state] < (costs[nearest] ?? Infinity)) nearest = state;
      if (nearest < 0) return hops;
      open.delete(nearest);
      for (const edge of this.edges) {
        if (edge.to !== nearest) continue;
        for (const from of edge.from ?? open) {
          if (this.isFinal[from] || costs[nearest] + edge.cost >= costs[from]) continue;
          costs[from] = costs[nearest] + edge.cost;
          hops[from] = edge;
        }
      }
    }
  }

  private leaves(edge: Edge, state: number): boolean {
    return edge.from ? edge.from.has(state) : edge.to !== state && !this.isFinal[state];
  }

  /** A state that a transition leaves. */
  private sourceNamed(path: string, name: string): number {
    const state = this.stateNamed(path, name);
    if (!this.isFinal[state]) return state;
    throw graphError(path, `"${name}" is final, so no transition may leave it. Only start() and stop() do.`);
  }

  private stateNamed(path: string, name: string): number {
    const state = this.indexByName.get(name);
    if (state === undefined) throw unknownInGraph(path, 'state', name, this.names);
    return state;
  }

  private edgeOf(path: string, transition: StateTransition): Edge {
    const { from, to, when, trigger } = transition;
    const isConditional = when !== undefined || trigger !== undefined;
    if (isConditional && transition.auto === false)
      throw graphError(path, 'with `auto: false` its condition would never be read. Remove one of them.');
    const condition = when === undefined ? undefined : new Condition(`${path}.when`, when, this.parameters);
    const fired = trigger === undefined ? [] : [this.parameters.get(trigger) as ParameterInfo];
    return {
      from:
        from === '*'
          ? undefined
          : new Set([from].flat().map((name) => this.sourceNamed(`${path}.from`, name))),
      to: to === 'end' && !this.indexByName.has(to) ? END : this.stateNamed(`${path}.to`, to),
      fade: transition.fade ?? 0,
      curve: this.curves.add(path, transition.curve),
      switch: transition.switch ?? 'immediate',
      isAuto: transition.auto ?? isConditional,
      condition,
      trigger: fired[0]?.index ?? -1,
      triggers: [...fired, ...(condition?.parameters ?? [])]
        .filter(({ kind }) => kind === 'trigger')
        .map(({ index }) => index),
      priority: transition.priority ?? 1,
      cost: transition.cost ?? 1,
      resets: transition.reset ?? true,
    };
  }

  /** Refuses a cycle of edges that need no condition and take no time. */
  private checkInstantCycles(path: string): void {
    const next = this.autoEdges.map((edges) => {
      const edge = edges.find((candidate) => !isConditional(candidate) && candidate.switch !== 'atEnd');
      return edge?.fade === 0 ? edge.to : END;
    });
    for (let first = 0; first < next.length; first++) {
      const cycle = [first];
      while (cycle.length <= next.length && next[cycle[cycle.length - 1]] !== END) {
        cycle.push(next[cycle[cycle.length - 1]]);
        if (cycle[cycle.length - 1] !== first) continue;
        throw graphError(
          `${path}.transitions`,
          `a cycle that takes no time: ${cycle.map((state) => this.names[state]).join(' -> ')}. ` +
            "Give one of its transitions a condition, a fade or `switch: 'atEnd'`.",
        );
      }
    }
  }
}
