// Which clip answers each request, for each set of clips that characters use. Follows the libraries' changes.
import { bindClip } from '../../assets/bind-clip.js';
import type { ClipLibrary, LibraryChange, LibraryWatcher } from '../../assets/clip-library.js';
import type { Clip } from '../../assets/clip.js';
import { PhalanxError } from '../../common/errors.js';
import { ClipSlots } from '../../blend-list/clip-slots.js';
import type { RootMotion } from '../motion/root-motion.js';
import { ClipBudget } from './clip-budget.js';
import { findSources, hasSources, namesOf, type PendingChange } from './clip-sources.js';
import { makeTake, Take, type ClipRequest } from './take.js';

/** The request that the rest pose answers. */
export const REST_REQUEST = 0;
/** The set of the crowd's own library. */
export const BASE_SET = 0;

/** Sets that nobody uses are kept up to this many, so that swapping back and forth costs nothing. */
const MAX_IDLE_SETS = 16;

/** A library laid over the crowd's own: its clips stand in for those of the same names. */
export interface ClipSet {
  readonly library: ClipLibrary;
  /** By request. Undefined until first asked for. */
  readonly takes: (Take | undefined)[];
  readonly watcher: LibraryWatcher;
  users: number;
}

/** A take that a set is about to get. */
interface Answer {
  readonly set: ClipSet;
  readonly request: number;
  readonly take: Take;
}

const isLimitError = (error: unknown): boolean =>
  error instanceof PhalanxError && error.code === 'limit-exceeded';

export class ClipBank {
  readonly slots = new ClipSlots();
  readonly budget = new ClipBudget(this.slots);
  /** By `Take.id`. */
  readonly takes: Take[] = [new Take()];
  readonly requests: (ClipRequest | undefined)[] = [undefined];
  readonly sets: (ClipSet | undefined)[] = [];
  /** Called before some sets' takes, which may be in use, are replaced. */
  beforeSwap: (sets: ReadonlySet<ClipSet>) => void = () => {};
  /** Without a graph: by set, the requests that its characters play, fade out or have queued. */
  findUsedRequests: () => ReadonlyMap<ClipSet, ReadonlySet<number>> = () => new Map();
  private call = 0;
  private readonly freeTakes: number[] = [];
  private readonly freeRequests: number[] = [];
  private readonly requestsByName = new Map<string, Set<number>>();
  /** Longest unused first. */
  private readonly idleSets = new Set<number>();

  /** @param isFixed Whether the requests are a graph's, which must always be answered. */
  constructor(
    readonly library: ClipLibrary,
    private readonly rootMotion: RootMotion | undefined,
    readonly isFixed: boolean,
  ) {
    this.sets[BASE_SET] = this.makeSet(library);
  }

  /** Starts to follow the library, which then holds on to this bank until `close`. */
  open(): void {
    this.library.watchers.add(this.set(BASE_SET).watcher);
  }

  close(): void {
    for (const set of this.sets) set?.library.watchers.delete(set.watcher);
  }

  set(index: number): ClipSet {
    return this.sets[index] as ClipSet;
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

  /** Takes that a call requires are not yet in use. They are not dropped to make room until the next call begins. */
  beginCall(): void {
    this.call++;
  }

  /** Makes sure that a set can answer a request, or throws: also if the clip is past a limit, or finds no room. */
  require(set: ClipSet, request: number, operation: string): Take {
    let take = set.takes[request];
    if (!take?.sources) {
      this.requests[request] = { ...(this.requests[request] as ClipRequest), operation };
      const made = (take = this.resolve(set, request));
      this.admit(operation, () => [{ set, request, take: made }]);
      this.install(set, request, take);
    }
    take.call = this.call;
    return take;
  }

  /** The rest pose, if the set has no clip that answers the request. It never throws. */
  takeOf(set: ClipSet, request: number): Take {
    return set.takes[request] ?? this.installOrRest(set, request);
  }

  /**
   * The index of a library's set. It is made if need be; match each call with a `hold`.
   *
   * @param requests Without a graph: those that the set's new characters use. Their clips must be within the limits.
   */
  setFor(operation: string, library: ClipLibrary, requests: Iterable<number> = []): number {
    this.beginCall();
    const known = this.sets.findIndex((set) => set?.library === library);
    if (this.isFixed && this.isInUse(known)) return known;
    if (known < 0) for (const clip of library) bindClip(operation, clip, this.library.skeleton);
    const set = this.sets[known] ?? this.makeSet(library);
    const answers = [...(this.isFixed ? this.requests.keys() : requests)].flatMap((request) =>
      this.requests[request]
        ? [{ set, request, take: set.takes[request] ?? this.answer(operation, set, request) }]
        : [],
    );
    for (const { take } of answers) take.call = this.call;
    this.admit(operation, () => answers);
    for (const { request, take } of answers)
      if (take !== set.takes[request]) this.install(set, request, take);
    if (known >= 0) return known;
    const free = this.sets.indexOf(undefined);
    const index = free < 0 ? this.sets.length : free;
    this.sets[index] = set;
    library.watchers.add(set.watcher);
    return index;
  }

  /** Counts a set's users up or down. */
  hold(index: number, users: number): void {
    if (index === BASE_SET) return;
    this.idleSets.delete(index);
    if ((this.set(index).users += users) === 0) this.idleSets.add(index);
  }

  /** Lets go of the sets that have been unused longest. */
  trimIdleSets(): void {
    for (const index of this.idleSets) {
      if (this.idleSets.size <= MAX_IDLE_SETS) return;
      const set = this.set(index);
      set.takes.forEach((_, request) => this.install(set, request, undefined));
      set.library.watchers.delete(set.watcher);
      this.sets[index] = undefined;
      this.idleSets.delete(index);
    }
  }

  private isInUse(index: number): boolean {
    return index === BASE_SET || (this.sets[index]?.users ?? 0) > 0;
  }

  private makeSet(library: ClipLibrary): ClipSet {
    const watcher: LibraryWatcher = {
      checkChange: (operation, change) => this.checkChange(operation, { library, change }),
      changed: (change) => this.followChange(change),
    };
    return { library, takes: [this.takes[0]], watcher, users: 0 };
  }

  /** The set's present take if that still answers the request, or else a new one. */
  private resolve(set: ClipSet, index: number, pending?: PendingChange, operation?: string): Take {
    const known = this.requests[index] as ClipRequest;
    const request = operation ? { ...known, operation } : known;
    const sources = findSources(request, set.library, this.library, pending);
    const old = set.takes[index];
    const isSame = old?.sources?.clip === sources.clip && old.sources.reference === sources.reference;
    return isSame ? old : makeTake(request, sources, this.rootMotion);
  }

  /** A graph's request must be answered. Any other gets the rest pose if it cannot be, unless a limit is the reason. */
  private answer(operation: string, set: ClipSet, index: number, pending?: PendingChange): Take {
    const request = this.requests[index];
    if (this.isFixed) return this.resolve(set, index, pending);
    if (!request || !hasSources(request, set.library, this.library, pending)) return this.takes[0];
    try {
      return this.resolve(set, index, pending, operation);
    } catch (error) {
      if (error instanceof PhalanxError && !isLimitError(error)) return this.takes[0];
      throw error;
    }
  }

  /** For the middle of an update, where nothing can be refused and no take may be dropped. */
  private installOrRest(set: ClipSet, request: number): Take {
    let take = this.takes[0];
    try {
      const wanted = this.requests[request] ? this.answer('update', set, request) : take;
      if (wanted.posed && !this.budget.tryReserve('update', [wanted.posed]))
        this.budget.check('update', [wanted.posed]);
      take = wanted;
    } catch (error) {
      if (!(error instanceof PhalanxError)) throw error;
    }
    return this.install(set, request, take) as Take;
  }

  /**
   * Reserves room for some takes, or throws. Takes that nobody uses are dropped before anything is refused.
   *
   * @param list Called again after takes have been dropped.
   */
  private admit(operation: string, list: () => readonly Answer[]): void {
    const clips = (): Clip[] => list().flatMap(({ take }) => take.posed ?? []);
    try {
      const wanted = clips();
      if (wanted.length === 0 || this.budget.tryReserve(operation, wanted)) return;
    } catch (error) {
      // The clip that is past a limit may replace one that nobody plays.
      if (!isLimitError(error)) throw error;
    }
    this.dropUnusedTakes();
    this.budget.check(operation, clips());
  }

  private dropUnusedTakes(): void {
    const used = this.isFixed ? undefined : this.findUsedRequests();
    this.sets.forEach((set, index) => {
      if (!set || (this.isFixed && this.isInUse(index))) return;
      set.takes.forEach((take, request) => {
        const isUsed = request === REST_REQUEST || used?.get(set)?.has(request);
        if (take && !isUsed && !(take.posed && take.call === this.call))
          this.install(set, request, undefined);
      });
    });
  }

  private install(set: ClipSet, request: number, take: Take | undefined): Take | undefined {
    const old = set.takes[request];
    if (take?.posed) {
      take.request = request;
      take.clipId = this.slots.acquire(take.posed);
      take.id = this.freeTakes.pop() ?? this.takes.length;
      this.takes[take.id] = take;
    }
    if (old?.posed) {
      this.slots.release(old.clipId);
      this.takes[old.id] = this.takes[0];
      this.freeTakes.push(old.id);
    }
    return (set.takes[request] = take);
  }

  private requestsAffectedBy(change: LibraryChange): number[] {
    const requests = [...change.keys()].flatMap((name) => [...(this.requestsByName.get(name) ?? [])]);
    return [...new Set(requests)].sort((a, b) => a - b);
  }

  private checkChange(operation: string, pending: PendingChange): void {
    this.beginCall();
    for (const clip of pending.change.values()) if (clip) bindClip(operation, clip, this.library.skeleton);
    const requests = this.requestsAffectedBy(pending.change);
    const list = (): Answer[] =>
      this.sets.flatMap((set) =>
        requests.flatMap((request) =>
          set && (this.isFixed || set.takes[request])
            ? [{ set, request, take: this.answer(operation, set, request, pending) }]
            : [],
        ),
      );
    try {
      this.admit(operation, () => list().filter(({ set, request }) => set.takes[request]));
    } catch (error) {
      if (!(error instanceof PhalanxError) || !this.isFixed) throw error;
      throw new PhalanxError(
        isLimitError(error) ? 'limit-exceeded' : 'invalid-state',
        `${operation}: it would break the graph of a crowd. ${error.message}`,
      );
    }
  }

  private followChange(change: LibraryChange): void {
    const requests = this.requestsAffectedBy(change);
    const swaps = this.sets.flatMap((set) =>
      requests.flatMap((request) => {
        const old = set?.takes[request];
        const take = old && this.answer('update', set, request);
        return take === old ? [] : [{ set: set as ClipSet, request, take }];
      }),
    );
    if (swaps.length > 0) this.beforeSwap(new Set(swaps.map(({ set }) => set)));
    for (const { set, request, take } of swaps) this.install(set, request, take);
  }
}
