// Looks up the clips that answer a request, in a library that is laid over the crowd's own.
import { bindClip } from '../../assets/bind-clip.js';
import type { ClipLibrary, LibraryChange } from '../../assets/clip-library.js';
import type { Clip } from '../../assets/clip.js';
import { unknownName } from '../../common/suggest.js';
import type { ClipRequest, SourceClips } from '../../graph/runtime/clip-instance.js';

/** A library, and the change that it is about to make. */
export interface PendingChange {
  readonly library: ClipLibrary;
  readonly change: LibraryChange;
}

/** A set's own library, and then the crowd's, which supplies the clips that the first lacks. */
export type Libraries = readonly [overlay: ClipLibrary, base: ClipLibrary];

/** The keys of the clips that a request is made from. */
export function namesOf({ name, reference }: ClipRequest): string[] {
  return typeof reference === 'object' ? [name, reference.clip] : [name];
}

function lookUp(library: ClipLibrary, name: string, pending?: PendingChange): Clip | undefined {
  if (pending?.library === library && pending.change.has(name)) return pending.change.get(name);
  return library.has(name) ? library.get(name) : undefined;
}

/** Quicker than catching the error of `findSources`, which searches the libraries for a suggestion. */
export function hasSources(request: ClipRequest, libraries: Libraries, pending?: PendingChange): boolean {
  return namesOf(request).every((name) => libraries.some((library) => lookUp(library, name, pending)));
}

/** Throws for a name that neither library has. */
export function findSources(
  request: ClipRequest,
  libraries: Libraries,
  pending?: PendingChange,
): SourceClips {
  const [overlay, base] = libraries;
  const [clip, reference] = namesOf(request).map((name) => {
    const found = lookUp(overlay, name, pending) ?? lookUp(base, name, pending);
    if (found) return bindClip(request.operation, found, base.skeleton);
    const known = [...new Set([...overlay.names, ...base.names])].filter((other) => other !== name);
    throw unknownName(request.operation, 'clip', name, base.skeleton.name, known);
  });
  return { clip, reference };
}
