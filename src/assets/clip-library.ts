import { invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { unknownName } from '../common/suggest.js';
import { bindClip, bindClips, bindingWarnings } from './bind-clip.js';
import { checkClip, type Clip } from './clip.js';
import type { Skeleton } from './skeleton.js';

/** A library, or any list of clips. */
export type Clips = ClipLibrary | Iterable<Clip>;

/** The keys that one edit touches, each with its new clip, or undefined if it is removed. */
export type LibraryChange = ReadonlyMap<string, Clip | undefined>;

/** A crowd that plays from a library. */
export interface LibraryWatcher {
  /** Called before the library changes. Throws to refuse the change. */
  checkChange(operation: string, change: LibraryChange): void;
  changed(change: LibraryChange): void;
}

/** `a` and `a/b` for the key `a/b/c`. */
function* prefixesOf(key: string): Generator<string> {
  for (let end = key.indexOf('/'); end >= 0; end = key.indexOf('/', end + 1)) yield key.slice(0, end);
}

/**
 * The named clips of one skeleton. Crowds that play from the library see its changes at once.
 * A clip's key is `prefix/name`, or its plain name if it has no prefix.
 *
 * @example
 * const combat = await loadCharacter('combat.glb'); // motion alone
 * knight.clips.add('combat', combat.clips); // 'combat/attack', ...
 */
export class ClipLibrary {
  /** @internal */
  readonly watchers = new Set<LibraryWatcher>();
  private readonly clips = new Map<string, Clip>();
  private readonly keysByPrefix = new Map<string, Set<string>>();

  /** @internal */
  constructor(
    readonly skeleton: Skeleton,
    clips: Iterable<Clip> = [],
  ) {
    for (const [key, clip] of this.keyed('clips', '', clips)) this.insert(key, clip);
  }

  /** Unique, in the order added: a file's clips come in file order. */
  get names(): string[] {
    return [...this.clips.keys()];
  }

  get size(): number {
    return this.clips.size;
  }

  /** What went wrong in binding the library's clips by name, once for each cause. Each is also logged once. */
  get warnings(): string[] {
    return bindingWarnings(this, this.skeleton);
  }

  has(name: string): boolean {
    return this.clips.has(name);
  }

  /** Throws for an unknown name. */
  get(name: string): Clip;
  /** @internal `operation` starts the error's message. */
  get(name: string, operation: string): Clip;
  get(name: string, operation = 'clips.get'): Clip {
    const clip = this.clips.get(name);
    if (!clip) throw unknownName(operation, 'clip', name, this.skeleton.name, this.names);
    return clip;
  }

  /**
   * Adds clips as `prefix/name`, or under their own names if `prefix` is ''. Clips of another skeleton are
   * bound by joint name, and converted to this skeleton's units and axes. If that is not enough, `warnings` says so:
   * `retarget` such clips first. Throws if a key is taken: see `replace`.
   */
  add(prefix: string, clips: Clips): this {
    return this.addEntries('clips.add', this.keyed('clips.add', prefix, clips));
  }

  /** @internal The keys are distinct, and the clips are on this skeleton. */
  addEntries(operation: string, added: [string, Clip][]): this {
    const taken = added.find(([key]) => this.clips.has(key));
    if (taken) {
      throw new PhalanxError(
        'invalid-argument',
        `${operation}: there is already a clip "${taken[0]}". Choose another prefix, or use replace().`,
      );
    }
    return this.edit(operation, [], added);
  }

  /** Adds one clip under a key, or replaces the clip that has the key. Characters that play it keep their phase. */
  set(name: string, clip: Clip): this {
    if (typeof name !== 'string' || name === '')
      throw invalidArgument('clips.set', 'name', 'some text', name);
    const bound = bindClip('clips.set', checkClip('clips.set', clip), this.skeleton);
    return this.edit('clips.set', [], [[name, bound]]);
  }

  /** Swaps everything under `prefix/` for other clips, in one step. With '', it overwrites by name. */
  replace(prefix: string, clips: Clips): this {
    const added = this.keyed('clips.replace', prefix, clips);
    return this.edit('clips.replace', prefix === '' ? [] : this.keysUnder(prefix), added);
  }

  /**
   * Removes one clip, or all under a prefix. Throws if a crowd's graph names one of them.
   * A character that is playing one through `play` goes to its rest pose.
   */
  remove(nameOrPrefix: string): this {
    const removed = this.has(nameOrPrefix) ? [nameOrPrefix] : this.keysUnder(nameOrPrefix);
    if (removed.length === 0)
      throw unknownName('clips.remove', 'clip or prefix', nameOrPrefix, this.skeleton.name, this.names);
    return this.edit('clips.remove', removed, []);
  }

  /** An independent copy of the library. Clips never change, so both libraries share them, on the GPU too. */
  clone(): ClipLibrary {
    return new ClipLibrary(this.skeleton, this);
  }

  /** Each clip with its key. Edits made during a loop over a library do not affect that loop. */
  entries(): IterableIterator<[string, Clip]> {
    return [...this.clips].values();
  }

  [Symbol.iterator](): IterableIterator<Clip> {
    return [...this.clips.values()].values();
  }

  private keyed(operation: string, prefix: string, clips: Clips): [string, Clip][] {
    if (typeof prefix !== 'string') throw invalidArgument(operation, 'the prefix', 'text', prefix);
    if (typeof clips?.[Symbol.iterator] !== 'function')
      throw invalidArgument(operation, 'clips', "a character's `clips` or a list of clips", clips);
    const named =
      clips instanceof ClipLibrary
        ? [...clips.entries()]
        : Array.from(clips, (clip): [string, Clip] => [checkClip(operation, clip).name, clip]);
    const seen = new Set<string>();
    const bound = bindClips(
      operation,
      named.map(([, clip]) => clip),
      this.skeleton,
    );
    return named.map(([name], index) => {
      if (seen.has(name))
        throw new PhalanxError(
          'invalid-argument',
          `${operation}: two clips are named "${name}". Rename one.`,
        );
      seen.add(name);
      return [prefix === '' ? name : `${prefix}/${name}`, bound[index]];
    });
  }

  private keysUnder(prefix: string): string[] {
    return [...(this.keysByPrefix.get(prefix) ?? [])];
  }

  /** Removes and then adds, unless a watcher refuses. The cost depends on the edit, not on the library's size. */
  private edit(operation: string, removed: string[], added: [string, Clip][]): this {
    const change = new Map<string, Clip | undefined>(removed.map((key) => [key, undefined]));
    for (const [key, clip] of added) change.set(key, clip);
    for (const watcher of this.watchers) watcher.checkChange(operation, change);
    for (const key of removed) this.delete(key);
    for (const [key, clip] of added) this.insert(key, clip);
    for (const watcher of this.watchers) watcher.changed(change);
    return this;
  }

  private insert(key: string, clip: Clip): void {
    this.clips.set(key, clip);
    for (const prefix of prefixesOf(key))
      this.keysByPrefix.set(prefix, (this.keysByPrefix.get(prefix) ?? new Set<string>()).add(key));
  }

  private delete(key: string): void {
    this.clips.delete(key);
    for (const prefix of prefixesOf(key)) {
      const keys = this.keysByPrefix.get(prefix) as Set<string>;
      keys.delete(key);
      if (keys.size === 0) this.keysByPrefix.delete(prefix);
    }
  }
}
