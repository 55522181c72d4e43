import { bindClip, bindClips } from '../../assets/bind-clip.js';
import type { ClipLibrary, LibraryChange, LibraryWatcher } from '../../assets/clip-library.js';
import type { Clip } from '../../assets/clip.js';
import type { CurveSet } from '../../bake/curves/curve-set.js';
import { ClipSlots } from '../../blend-list/clip-slots.js';
import { PhalanxError } from '../../common/errors.js';
import { grown } from '../../common/grow.js';
import type { GraphClips } from '../../graph/compile/compile-graph.js';
import {
  ClipInstance,
  REST_REQUEST,
  type ClipRequest,
  type ClipResolver,
} from '../../graph/runtime/clip-instance.js';
import type { RootMotionExtractor } from '../../root-motion/root-motion-extractor.js';
import type { GraphCode } from '../controller-code.js';
import { ClipBudget } from './clip-budget.js';
import { findSources, hasSources, namesOf, type PendingChange } from './clip-sources.js';
import { createInstance, type ClipTools } from './create-instance.js';

/** The set of the crowd's own library. */
export const BASE_SET = 0;

/** Sets that nobody uses are kept up to this many, so that swapping back and forth costs nothing. */
const MAX_IDLE_SETS = 16;

/** A library laid over the crowd's own: its clips replace the crowd's clips of the same names. */
export interface ClipSet extends ClipResolver, LibraryWatcher {
  readonly library: ClipLibrary;
  /** By request. Undefined until first asked for. */
  readonly instances: (ClipInstance | undefined)[];
  users: number;
}

/** An instance that a set is about to get. */
interface Answer {
  readonly set: ClipSet;
  readonly request: number;
  readonly instance: ClipInstance;
}

const isLimitError = (error: unknown): boolean =>
  error instanceof PhalanxError && error.code === 'limit-exceeded';

/** What the bank needs to know of the characters. */
export interface ClipUsers {
  /** By set, the requests from commands that its characters play, fade out or have queued. */
  usedRequests(): ReadonlyMap<ClipSet, ReadonlySet<number>>;
  /** Called before some instances of these sets, which may be in use, are replaced. */
  beforeSwap(sets: ReadonlySet<ClipSet>): void;
}

/**
 * The clips that a crowd can play. Nodes and characters' states refer to a clip request by its index, and each
 * character's clip set answers the request with an instance. So a clip can be replaced without touching any state.
 * The bank follows its libraries' changes, and refuses a change that would break the graph or pass a limit.
 */
export class ClipBank implements GraphClips, ClipTools {
  readonly slots = new ClipSlots();
  readonly budget = new ClipBudget(this.slots);
  /** By `ClipInstance.id`. */
  readonly instances: ClipInstance[] = [new ClipInstance()];
  readonly requests: (ClipRequest | undefined)[] = [undefined];
  readonly sets: (ClipSet | undefined)[] = [];
  /** About clips with curves that the crowd lacks. */
  readonly curveWarnings = new Set<string>();
  private setBySlot = new Int32Array(0);
  private call = 0;
  /** The graph's requests must always be answered. Other requests fall back to the rest pose. */
  private readonly graphRequests = new Set<number>();
  private readonly freeInstances: number[] = [];
  private readonly freeRequests: number[] = [];
  private readonly requestsByName = new Map<string, Set<number>>();
  /** Longest unused first. */
  private readonly idleSets = new Set<number>();

  constructor(
    readonly library: ClipLibrary,
    readonly extractor: RootMotionExtractor | undefined,
    readonly graphCode: GraphCode | undefined,
    readonly curves: CurveSet | undefined,
    private readonly users: ClipUsers,
  ) {
    this.sets[BASE_SET] = this.makeSet(library);
  }

  get hasGraph(): boolean {
    return this.graphCode !== undefined;
  }

  /** Starts to follow the library, which then holds on to this bank until `close`. */
  open(): void {
    this.library.watchers.add(this.set(BASE_SET));
  }

  close(): void {
    for (const set of this.sets) set?.library.watchers.delete(set);
  }

  set(index: number): ClipSet {
    return this.sets[index] as ClipSet;
  }

  /** Makes room for a slot, which uses the base set. */
  addSlot(slot: number): void {
    this.setBySlot = grown(this.setBySlot, slot + 1);
  }

  setIndexOf(slot: number): number {
    return this.setBySlot[slot];
  }

  setOf(slot: number): ClipSet {
    return this.set(this.setBySlot[slot]);
  }

  assign(slot: number, set: number): void {
    this.countUsers(this.setBySlot[slot], -1);
    this.countUsers((this.setBySlot[slot] = set), 1);
  }

  /** Whether any set's library has a clip of this name. */
  hasClip(name: string): boolean {
    return this.sets.some((set) => set?.library.has(name));
  }

  /** A missing curve is no error, since a game may well play a file's clips without its animated properties. */
  bindCurves(clip: Clip): Clip {
    const missing = clip.curves?.find(({ name }) => !this.curves?.slots.has(name));
    const warning =
      missing &&
      `clip "${clip.name}" has the curve "${missing.name}", which the crowd lacks. Add the clip before createCrowd, or name the curve in its curves option.`;
    if (warning && !this.curveWarnings.has(warning)) {
      this.curveWarnings.add(warning);
      console.warn(`Phalanx: ${warning}`);
    }
    return this.curves?.bind(clip) ?? clip;
  }

  addGraphClip(request: ClipRequest): ClipInstance {
    const index = this.addRequest(request);
    this.graphRequests.add(index);
    return this.require(this.set(BASE_SET), index, request.operation);
  }

  addRequest(request: ClipRequest): number {
    const index = this.freeRequests.pop() ?? this.requests.length;
    this.requests[index] = request;
    for (const name of namesOf(request))
      this.requestsByName.set(name, (this.requestsByName.get(name) ?? new Set<number>()).add(index));
    return index;
  }

  /** The requests that are made from the clip of this name. */
  requestsFor(name: string): ClipRequest[] {
    return Array.from(this.requestsByName.get(name) ?? [], (index) => this.requests[index] as ClipRequest);
  }

  removeRequest(index: number): void {
    for (const set of this.sets) if (set) this.install(set, index, undefined);
    for (const name of namesOf(this.requests[index] as ClipRequest)) {
      const requests = this.requestsByName.get(name);
      if (requests?.delete(index) && requests.size === 0) this.requestsByName.delete(name);
    }
    this.requests[index] = undefined;
    this.freeRequests.push(index);
  }

  /** The instances that a call requires are not in use yet, so they are kept from being dropped until the next call. */
  beginCall(): void {
    this.call++;
  }

  /** Makes sure that a set can answer a request, or throws. It also throws if the clip is past a limit or finds no room. */
  require(set: ClipSet, request: number, operation: string): ClipInstance {
    let instance = set.instances[request];
    if (!instance?.sources) {
      this.requests[request] = { ...(this.requests[request] as ClipRequest), operation };
      const made = (instance = this.resolve(set, request));
      this.reserve(operation, () => [{ set, request, instance: made }]);
      this.install(set, request, instance);
    }
    instance.lastCall = this.call;
    return instance;
  }

  /**
   * The index of a library's set, which is made if need be.
   *
   * @param requests The requests from commands that the set's new characters use. Their clips must be within the limits.
   */
  setFor(operation: string, library: ClipLibrary, requests: Iterable<number> = []): number {
    this.beginCall();
    const known = this.sets.findIndex((set) => set?.library === library);
    if (known < 0) bindClips(operation, [...library], this.library.skeleton);
    const set = this.sets[known] ?? this.makeSet(library);
    const answers = [...(this.isInUse(known) ? [] : this.graphRequests), ...requests].flatMap((request) =>
      this.requests[request]
        ? [{ set, request, instance: set.instances[request] ?? this.answer(operation, set, request) }]
        : [],
    );
    for (const { instance } of answers) instance.lastCall = this.call;
    this.reserve(operation, () => answers);
    for (const { request, instance } of answers)
      if (instance !== set.instances[request]) this.install(set, request, instance);
    const free = this.sets.indexOf(undefined);
    const index = known >= 0 ? known : free >= 0 ? free : this.sets.length;
    this.sets[index] = set;
    library.watchers.add(set);
    this.countUsers(index, 0);
    return index;
  }

  /** Lets go of the sets that have been unused longest. */
  trimIdleSets(): void {
    for (const index of this.idleSets) {
      if (this.idleSets.size <= MAX_IDLE_SETS) return;
      const set = this.set(index);
      set.instances.forEach((_, request) => this.install(set, request, undefined));
      set.library.watchers.delete(set);
      this.sets[index] = undefined;
      this.idleSets.delete(index);
    }
  }

  private countUsers(index: number, change: number): void {
    if (index === BASE_SET) return;
    this.idleSets.delete(index);
    if ((this.set(index).users += change) === 0) this.idleSets.add(index);
  }

  private isInUse(index: number): boolean {
    return index === BASE_SET || (this.sets[index]?.users ?? 0) > 0;
  }

  private makeSet(library: ClipLibrary): ClipSet {
    const set: ClipSet = {
      library,
      instances: [this.instances[0]],
      instance: (request) => set.instances[request] ?? this.installOrRest(set, request),
      checkChange: (operation, change) => this.checkChange(operation, { library, change }),
      changed: (change) => this.followChange(change),
      users: 0,
    };
    return set;
  }

  /** The set's present instance if that still answers the request, or else a new instance. */
  private resolve(set: ClipSet, index: number, pending?: PendingChange, operation?: string): ClipInstance {
    const known = this.requests[index] as ClipRequest;
    const request = operation ? { ...known, operation } : known;
    const sources = findSources(request, [set.library, this.library], pending);
    const old = set.instances[index];
    const isSame = old?.sources?.clip === sources.clip && old.sources.reference === sources.reference;
    return isSame ? old : createInstance(request, sources, this);
  }

  /** A request from a command that cannot be answered gets the rest pose, unless a limit is the reason. */
  private answer(operation: string, set: ClipSet, index: number, pending?: PendingChange): ClipInstance {
    const request = this.requests[index];
    if (this.graphRequests.has(index)) return this.resolve(set, index, pending);
    if (!request || !hasSources(request, [set.library, this.library], pending)) return this.instances[0];
    try {
      return this.resolve(set, index, pending, operation);
    } catch (error) {
      if (error instanceof PhalanxError && !isLimitError(error)) return this.instances[0];
      throw error;
    }
  }

  /** Answers with the rest pose if it must: in an update nothing can be refused, and no instance may be dropped. */
  private installOrRest(set: ClipSet, request: number): ClipInstance {
    let instance = this.instances[0];
    try {
      const wanted = this.answer('update', set, request);
      if (wanted.sampledClip && !this.budget.tryReserve('update', [wanted.sampledClip]))
        this.budget.check('update', [wanted.sampledClip]);
      instance = wanted;
    } catch (error) {
      if (!(error instanceof PhalanxError)) throw error;
    }
    this.install(set, request, instance);
    return instance;
  }

  /**
   * Reserves room for some instances, or throws. Unused instances are dropped before anything is refused.
   *
   * @param list Called again after instances have been dropped.
   */
  private reserve(operation: string, list: () => readonly Answer[]): void {
    const clips = (): Clip[] => list().flatMap(({ instance }) => instance.sampledClip ?? []);
    try {
      const wanted = clips();
      if (wanted.length === 0 || this.budget.tryReserve(operation, wanted)) return;
    } catch (error) {
      // The clip that is past a limit may replace a clip that nobody plays.
      if (!isLimitError(error)) throw error;
    }
    this.dropUnusedInstances();
    this.budget.check(operation, clips());
  }

  private dropUnusedInstances(): void {
    const used = this.users.usedRequests();
    this.sets.forEach((set, index) => {
      set?.instances.forEach((instance, request) => {
        const isUsed = this.graphRequests.has(request)
          ? this.isInUse(index)
          : request === REST_REQUEST || used.get(set)?.has(request);
        if (instance && !isUsed && !(instance.sampledClip && instance.lastCall === this.call))
          this.install(set, request, undefined);
      });
    });
  }

  private install(set: ClipSet, request: number, instance: ClipInstance | undefined): void {
    const old = set.instances[request];
    if (instance?.sampledClip) {
      instance.request = request;
      instance.clipId = this.slots.acquire(instance.sampledClip);
      instance.id = this.freeInstances.pop() ?? this.instances.length;
      this.instances[instance.id] = instance;
    }
    if (old?.sampledClip) {
      this.slots.release(old.clipId);
      this.instances[old.id] = this.instances[0];
      this.freeInstances.push(old.id);
    }
    set.instances[request] = instance;
  }

  /** Each set, with each request that is made from a clip that changes. */
  private affectedBy(change: LibraryChange): Omit<Answer, 'instance'>[] {
    const named = [...change.keys()].flatMap((name) => [...(this.requestsByName.get(name) ?? [])]);
    const requests = [...new Set(named)].sort((a, b) => a - b);
    return this.sets.flatMap((set) => (set ? requests.map((request) => ({ set, request })) : []));
  }

  private checkChange(operation: string, pending: PendingChange): void {
    this.beginCall();
    for (const clip of pending.change.values()) if (clip) bindClip(operation, clip, this.library.skeleton);
    const list = (): Answer[] =>
      this.affectedBy(pending.change)
        .filter(({ set, request }) => this.graphRequests.has(request) || set.instances[request])
        .map(({ set, request }) => ({
          set,
          request,
          instance: this.answer(operation, set, request, pending),
        }));
    try {
      this.reserve(operation, () => list().filter(({ set, request }) => set.instances[request]));
    } catch (error) {
      if (!(error instanceof PhalanxError) || !this.hasGraph) throw error;
      throw new PhalanxError(
        isLimitError(error) ? 'limit-exceeded' : 'invalid-state',
        `${operation}: it would break the graph of a crowd. ${error.message}`,
      );
    }
  }

  private followChange(change: LibraryChange): void {
    const swaps = this.affectedBy(change).flatMap(({ set, request }) => {
      const old = set.instances[request];
      const instance = old && this.answer('update', set, request);
      return instance === old ? [] : [{ set, request, instance }];
    });
    if (swaps.length > 0) this.users.beforeSwap(new Set(swaps.map(({ set }) => set)));
    for (const { set, request, instance } of swaps) this.install(set, request, instance);
  }
}
