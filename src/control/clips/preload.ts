// The controller's part of `crowd.preload`: which clips the GPU will sample when some names are played.
import { ClipLibrary } from '../../assets/clip-library.js';
import type { Clip } from '../../assets/clip.js';
import { invalidArgument } from '../../common/check.js';
import type { Sliced } from '../../common/sliced.js';
import { unknownName } from '../../common/suggest.js';
import type { ClipRequest, SourceClips } from '../../graph/runtime/clip-instance.js';
import type { ClipBank } from './clip-bank.js';
import { findSources } from './clip-sources.js';
import { sampledClipOf, type ClipTools } from './create-instance.js';

const OPERATION = 'preload';

export interface PreloadOptions {
  /** A library that `setClips` will be given. Default: the crowd's own, and the libraries that it has been given. */
  clips?: ClipLibrary;
}

/** A way of playing a clip, with the clips that answer it at present. */
export interface PreloadItem {
  readonly request: ClipRequest;
  readonly sources: SourceClips;
}

/** Checks the arguments. A name that the graph uses gets an item for each way in which the graph plays it. */
export function listPreloads(
  bank: ClipBank,
  names: string | readonly string[],
  options: PreloadOptions,
): PreloadItem[] {
  const list = typeof names === 'string' ? [names] : names;
  if (!Array.isArray(list) || !list.every((name) => typeof name === 'string'))
    throw invalidArgument(OPERATION, 'the clips', "a clip's name, or a list of names", names);
  const { clips } = options;
  if (clips !== undefined && !(clips instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'clips', "a library, such as a character's `clips`", clips);
  const base = bank.library;
  const libraries = clips ? [clips] : bank.sets.flatMap((set) => (set ? [set.library] : []));

  return [...new Set<string>(list)].flatMap((name) => {
    const overlays = libraries.filter((library) => library.has(name) || base.has(name));
    if (overlays.length === 0) {
      const known = new Set([base, ...libraries].flatMap((library) => library.names));
      throw unknownName(OPERATION, 'clip', name, base.skeleton.name, [...known]);
    }
    const ofGraph = bank.hasGraph ? bank.requestsFor(name) : [];
    const requests = ofGraph.length > 0 ? ofGraph : [{ name, loop: 'repeat' as const }];
    return requests.flatMap((wanted) => {
      const request = { ...wanted, operation: OPERATION };
      return overlays.map((overlay) => ({ request, sources: findSources(request, [overlay, base]) }));
    });
  });
}

/** Derives, in slices, the clip that the GPU will sample for an item. */
export function* preparePreload({ request, sources }: PreloadItem, tools: ClipTools): Sliced<Clip> {
  for (const clip of [sources.clip, sources.reference])
    if (clip && tools.extractor) yield* tools.extractor.prepare(clip, request.rootMotion);
  yield;
  return sampledClipOf(request, sources, tools);
}
