// Which clip answers each request, for each set of clips that characters use. Follows the libraries' changes.
import { bindClip } from '../../assets/bind-clip.js';
import type { ClipLibrary, LibraryChange, LibraryWatcher } from '../../assets/clip-library.js';
import type { Clip } from '../../assets/clip.js';
import { PhalanxError } from '../../common/errors.js';
import { unknownName } from '../../common/suggest.js';
import { ClipSlots } from '../../recipe/clip-slots.js';
import type { RootMotion } from '../motion/root-motion.js';
import { makeTake, Take, type ClipRequest, type TakeSources } from './take.js';

/** The request that the rest pose answers. */
export const REST_REQUEST = 0;
/** The set of the crowd's own library. */
export const BASE_SET = 0;

/** Sets that nobody uses stay on the GPU up to this many, so that swapping back and forth costs nothing. */
const MOST_IDLE_SETS = 16;

/** The keys of the clips that a request is made from. */
const namesOf = ({ name, reference }: ClipRequest): string[] =>
  typeof reference === 'object' ? [name, reference.clip] : [name];

/** A library laid over the crowd's own: its clips stand in for those of the same names. */
export interface ClipSet {
  readonly library: ClipLibrary;
  /** By request. Undefined until first asked for. */
  readonly takes: (Take | undefined)[];
  readonly watcher: LibraryWatcher;
  users: number;
}

export class ClipBank {
  readonly slots = new ClipSlots();
  /** By `Take.id`. */
  readonly takes: Take[] = [new Take()];
  readonly requests: (ClipRequest | undefined)[] = [undefined];
  readonly sets: (ClipSet | undefined)[] = [];
  /** Called before some sets' takes, which may be in use, are replaced. */
  beforeSwap: (sets: ReadonlySet<ClipSet>) => void = () => {};
  private readonly freeTakes: number[] = [];
  private readonly freeRequests: number[] = [];
  private readonly requestsByName = new Map<string, Set<number>>();
  /** Longest unused first. */
  private readonly idleSets = new Set<number>();

  /** @param isFixed Whether the requests are a graph's, which must always be answered. */
  constructor(
    readonly library: ClipLibrary,
    private readonly rootMotion: RootMotion | undefined,
    private readonly isFixed: boolean,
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

  removeRequest(index: number): void {
    for (const set of this.sets) if (set) this.install(set, index, undefined);
    for (const name of namesOf(this.requests[index] as ClipRequest)) {
      const requests = this.requestsByName.get(name);
      if (requests?.delete(index) && requests.size === 0) this.requestsByName.delete(name);
    }
    this.requests[index] = undefined;
    this.freeRequests.push(index);
  }

  /** Makes sure that a set can answer a request, or throws. */
  require(set: ClipSet, request: number, operation: string): Take {
    const take = set.takes[request];
    if (take?.sources) return take;
    this.requests[request] = { ...(this.requests[request] as ClipRequest), operation };
    return this.install(set, request, this.resolve(set, request)) as Take;
  }

  /** The rest pose, if the set has no clip that answers the request. */
  takeOf(set: ClipSet, request: number): Take {
    return set.takes[request] ?? (this.install(set, request, this.resolveOrRest(set, request)) as Take);
  }

  /** The index of a library's set. It is made if need be; match each call with a `hold`. */
  setFor(operation: string, library: ClipLibrary): number {
    const known = this.sets.findIndex((set) => set?.library === library);
    if (known >= 0) return known;
    for (const clip of library) bindClip(operation, clip, this.library.skeleton);
    const set = this.makeSet(library);
    const takes = this.isFixed
      ? this.requests.map((request, index) => request && this.resolve(set, index))
      : [];
    takes.forEach((take, request) => take && this.install(set, request, take));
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
      if (this.idleSets.size <= MOST_IDLE_SETS) return;
      const set = this.set(index);
      set.takes.forEach((_, request) => this.install(set, request, undefined));
      set.library.watchers.delete(set.watcher);
      this.sets[index] = undefined;
      this.idleSets.delete(index);
    }
  }

  private makeSet(library: ClipLibrary): ClipSet {
    const watcher: LibraryWatcher = {
      checkChange: (operation, change) => this.checkChange(operation, library, change),
      changed: (change) => this.followChange(change),
    };
    return { library, takes: [this.takes[0]], watcher, users: 0 };
  }

  /** @param changed A library, and the change that it is about to make. */
  private sourcesOf(set: ClipSet, request: ClipRequest, changed?: [ClipLibrary, LibraryChange]): TakeSources {
    const { skeleton } = this.library;
    const find = (name: string): Clip => {
      for (const library of [set.library, this.library]) {
        const isChanging = changed?.[0] === library && changed[1].has(name);
        const clip = isChanging ? changed[1].get(name) : library.has(name) && library.get(name);
        if (clip) return bindClip(request.operation, clip, skeleton);
      }
      const names = [...new Set([...set.library.names, ...this.library.names])].filter(
        (other) => !changed?.[1].has(other) || changed[1].get(other),
      );
      throw unknownName(request.operation, 'clip', name, skeleton.name, names);
    };
    const { name, reference } = request;
    return { clip: find(name), reference: typeof reference === 'object' ? find(reference.clip) : undefined };
  }

  /** The set's present take if that still answers the request, or else a new one. */
  private resolve(set: ClipSet, index: number, changed?: [ClipLibrary, LibraryChange]): Take {
    const request = this.requests[index] as ClipRequest;
    const sources = this.sourcesOf(set, request, changed);
    const old = set.takes[index];
    const isSame = old?.sources?.clip === sources.clip && old.sources.reference === sources.reference;
    return isSame ? old : makeTake(request, sources, this.rootMotion);
  }

  private resolveOrRest(set: ClipSet, index: number): Take {
    const request = this.requests[index];
    // Checked here because the error for a missing name searches the whole library for a suggestion.
    if (!request || !namesOf(request).every((name) => set.library.has(name) || this.library.has(name)))
      return this.takes[0];
    try {
      return this.resolve(set, index);
    } catch (error) {
      if (error instanceof PhalanxError) return this.takes[0];
      throw error;
    }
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

  private checkChange(operation: string, library: ClipLibrary, change: LibraryChange): void {
    for (const clip of change.values()) if (clip) bindClip(operation, clip, this.library.skeleton);
    if (!this.isFixed) return;
    const requests = this.requestsAffectedBy(change);
    try {
      for (const set of this.sets)
        if (set) for (const request of requests) this.resolve(set, request, [library, change]);
    } catch (error) {
      if (!(error instanceof PhalanxError)) throw error;
      throw new PhalanxError(
        'invalid-state',
        `${operation}: it would break the graph of a crowd. ${error.message}`,
      );
    }
  }

  private followChange(change: LibraryChange): void {
    const requests = this.requestsAffectedBy(change);
    const swaps = this.sets.flatMap((set) =>
      requests.flatMap((request) => {
        const old = set?.takes[request];
        const take = old && this.resolveOrRest(set, request);
        return take === old ? [] : [{ set: set as ClipSet, request, take }];
      }),
    );
    if (swaps.length > 0) this.beforeSwap(new Set(swaps.map(({ set }) => set)));
    for (const { set, request, take } of swaps) this.install(set, request, take);
  }
}
