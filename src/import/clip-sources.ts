import { invalidArgument } from '../common/check.js';
import type { CharacterSource } from './load-options.js';
import { isFileData } from './source/file-data.js';

/**
 * One file, a list of files, or files by the names that their clips should get. In a list of Files, as from a drop,
 * buffers and images are side files of the others.
 */
export type ClipSources =
  CharacterSource | Iterable<CharacterSource> | Readonly<Record<string, CharacterSource>>;

export interface ClipSource {
  readonly source: CharacterSource;
  readonly name?: string;
}

const isOneFile = (source: unknown): boolean =>
  (typeof source === 'string' && source !== '') || source instanceof URL || isFileData(source);
const isList = (source: unknown): source is Iterable<CharacterSource> =>
  typeof source === 'object' && source !== null && Symbol.iterator in source;
const nameOf = (source: CharacterSource): string => (isFileData(source) && (source as File).name) || '';
const isSideFile = (source: CharacterSource): boolean =>
  /\.(bin|png|jpe?g|webp|avif|ktx2|tga|bmp)$/i.test(nameOf(source));

/** At least one. */
export function listClipSources(operation: string, sources: ClipSources): ClipSource[] {
  const listed = list(sources);
  if (listed.length > 0 && listed.every(({ source }) => isOneFile(source) || isList(source))) return listed;
  const expected =
    "a URL, a path, bytes or a File, a list of those, or an object such as { walk: 'Walking.fbx' }";
  throw invalidArgument(operation, 'the sources', expected, sources);
}

function list(sources: ClipSources): ClipSource[] {
  if (isOneFile(sources)) return [{ source: sources as CharacterSource }];
  if (!isList(sources)) return Object.entries(sources ?? {}).map(([name, source]) => ({ name, source }));
  const all = [...sources];
  const sideFiles = all.filter(isSideFile) as File[];
  return all
    .filter((source) => !isSideFile(source))
    .map((source) => ({
      source: nameOf(source) && sideFiles.length > 0 ? [source as File, ...sideFiles] : source,
    }));
}
