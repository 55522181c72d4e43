import { unknownName } from '../common/suggest.js';
import type { Clip } from './clip.js';
import type { Skeleton } from './skeleton.js';

/** The named clips of one skeleton. */
export class ClipLibrary {
  private readonly clips = new Map<string, Clip>();

  /** @internal */
  constructor(
    readonly skeleton: Skeleton,
    clips: Iterable<Clip> = [],
  ) {
    for (const clip of clips) this.clips.set(clip.name, clip);
  }

  /** Unique, in the order added: a file's clips come in file order. */
  get names(): string[] {
    return [...this.clips.keys()];
  }

  has(name: string): boolean {
    return this.clips.has(name);
  }

  /** Throws for an unknown name. `operation` starts the error's message. */
  get(name: string, operation = 'clips.get'): Clip {
    const clip = this.clips.get(name);
    if (!clip) throw unknownName(operation, 'clip', name, this.skeleton.name, this.names);
    return clip;
  }

  [Symbol.iterator](): IterableIterator<Clip> {
    return this.clips.values();
  }
}
