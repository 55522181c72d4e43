import { checkOptions, invalidArgument } from '../common/check.js';
import type { LoadProgress } from './load-job.js';

/** A file's whole contents. */
export type FileData = Blob | ArrayBufferLike | ArrayBufferView;

/**
 * A URL, a path in Node, a file's contents, or several Files (a model and its side files, as from a file
 * picker or a drop).
 */
export type CharacterSource = string | URL | FileData | Iterable<File>;

export interface LoadOptions {
  /** For messages, and for the clip of a BVH or a Mixamo file. Default: the file's name. */
  name?: string;
  /** Aborts the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: LoadProgress) => void;
  /** A glTF scene's name or index. Default: the file's default scene. */
  scene?: string | number;
  /**
   * In a file with several humanoids, the one whose bones `skeleton.humanoid` gives: the name of its armature, or of any of
   * its joints. Default: the first that has a mesh and clips.
   */
  rig?: string;
  /** True keeps a BVH's first frame in its clip even where it is only a reference pose. Default false. */
  keepFirstFrame?: boolean;
  /** False reads the source afresh and keeps nothing. Default true; only URLs and paths are ever cached. */
  cache?: boolean;
  /** Supplies a buffer or image by its URI in the file, percent-decoded. Return undefined for the usual search. */
  resolve?: (uri: string) => FileData | undefined | Promise<FileData | undefined>;
  /** Makes the requests, for example to add credentials. Default: the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
  /** Outside browsers, a model may read only from its own folder. These folders and URL folders are allowed too. */
  allow?: readonly (string | URL)[];
  /** Where to get draco3dgltf's `draco_decoder_gltf.wasm`. Default: the copy built into this package. */
  dracoWasmUrl?: string | URL;
}

const isText = (value: unknown): boolean => typeof value === 'string' && value !== '';
const isLocation = (value: unknown): boolean => isText(value) || value instanceof URL;
const BOOLEAN = ['true or false', (value: unknown) => typeof value === 'boolean'] as const;
const FUNCTION = ['a function', (value: unknown) => typeof value === 'function'] as const;

const RULES: Record<keyof LoadOptions, readonly [string, (value: unknown) => boolean]> = {
  name: ['some text', isText],
  signal: ['an AbortSignal', (value) => typeof (value as AbortSignal | null)?.throwIfAborted === 'function'],
  onProgress: FUNCTION,
  scene: ['a name or an index', (value) => isText(value) || Number.isInteger(value)],
  rig: ["a joint's name", isText],
  keepFirstFrame: BOOLEAN,
  cache: BOOLEAN,
  resolve: FUNCTION,
  fetch: FUNCTION,
  allow: ['a list of folders or URLs', (value) => Array.isArray(value) && value.every(isLocation)],
  dracoWasmUrl: ['a URL', isLocation],
};

export const LOAD_OPTIONS = Object.keys(RULES);

export function checkLoadOptions(options: LoadOptions, operation = 'loadCharacter'): void {
  checkOptions(operation, options, LOAD_OPTIONS);
  for (const [key, [expected, fits]] of Object.entries(RULES)) {
    const value = options[key as keyof LoadOptions];
    if (value !== undefined && !fits(value)) throw invalidArgument(operation, key, expected, value);
  }
}
