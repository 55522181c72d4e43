import type { Character } from '../assets/character.js';
import { ClipLibrary } from '../assets/clip-library.js';
import { invalidArgument } from '../common/check.js';
import type { LoadedFile } from './file-contents.js';
import { checkLoadOptions, type CharacterSource, type LoadOptions } from './load-options.js';
import { readSource } from './read-source.js';
import { forgetLoads, shareLoad } from './shared-loads.js';
import { locate, nodeModules } from './source/locate.js';

/** Does everything that `loadCharacter` does, except create a VRM's modifiers. */
export async function importCharacter(
  source: CharacterSource,
  options: LoadOptions = {},
): Promise<Character> {
  checkLoadOptions(options);
  if (source === '') throw invalidArgument('loadCharacter', 'the source', 'a URL or a path', source);
  options.signal?.throwIfAborted();
  const isLocation = typeof source === 'string' || source instanceof URL;
  const file = await (isLocation ? loadUrl(locate(source), options) : readSource(source, options));
  const { skeleton, meshes, clips, warnings, vrm } = file;
  return {
    name: skeleton.name,
    skeleton,
    meshes: [...meshes],
    clips: new ClipLibrary(skeleton, clips),
    warnings: [...warnings],
    ...(vrm && { vrm }),
  };
}

/**
 * Forgets what `loadCharacter` has kept for one URL or path, or for all. Characters in use go on working, and
 * their memory is freed when you drop them.
 */
export function clearCharacterCache(source?: string | URL): void {
  if (source !== undefined && typeof source !== 'string' && !(source instanceof URL)) {
    throw invalidArgument('clearCharacterCache', 'the source', 'a URL or a path', source);
  }
  forgetLoads(source === undefined ? undefined : locate(source));
}

async function loadUrl(url: URL, options: LoadOptions): Promise<LoadedFile> {
  // A data or blob URL holds contents, not an address. A custom `resolve` or `fetch` may answer differently each time.
  const isCached =
    options.cache !== false && !/^(data|blob):$/.test(url.protocol) && !options.resolve && !options.fetch;
  if (!isCached) return readSource(url, options);
  const stats =
    url.protocol === 'file:'
      ? await nodeModules()
          ?.fs.stat(url)
          .catch(() => undefined)
      : undefined;
  options.signal?.throwIfAborted();
  const identity = {
    url,
    key: JSON.stringify([
      url,
      options.name,
      options.scene,
      options.rig,
      !!options.keepFirstFrame,
      options.allow?.map((folder) => locate(folder)),
    ]),
    version: `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`,
  };
  return shareLoad(identity, options, (observers) => readSource(url, { ...options, ...observers }));
}
