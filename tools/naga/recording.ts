// The file format that the recorder writes in Chrome and the replay reads in Deno: a zip archive for each test.
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';

export const RECORDINGS_FOLDER = '.cache/dispatches';

export interface Kernel {
  label: string;
  code: string;
  entryPoint?: string;
  constants?: Record<string, number>;
}

export interface Binding {
  binding: number;
  /** An index into the dispatch's buffers. */
  buffer: number;
  offset?: number;
  size?: number;
}

/** One dispatch as Dawn ran it. */
export interface Dispatch {
  test: string;
  kernel: Kernel;
  groups: Binding[][];
  /** The counts, or where an indirect dispatch finds them. */
  workgroups: [number, number?, number?] | { buffer: number; offset: number };
  bufferSizes: number[];
  /** All its buffers end to end, just before it ran and just after. */
  before: Uint8Array;
  after: Uint8Array;
}

export function packDispatches(dispatches: readonly Dispatch[]): Uint8Array {
  const files = dispatches.flatMap(({ before, after, ...rest }, index) => [
    [`${index}.json`, strToU8(JSON.stringify(rest))],
    [`${index}.before`, before],
    [`${index}.after`, after],
  ]);
  return zipSync(Object.fromEntries(files), { level: 1 });
}

export function unpackDispatches(archive: Uint8Array): Dispatch[] {
  const files = unzipSync(archive);
  return Array.from({ length: Object.keys(files).length / 3 }, (_, index) => ({
    ...JSON.parse(strFromU8(files[`${index}.json`])),
    before: files[`${index}.before`],
    after: files[`${index}.after`],
  }));
}

/** Cuts `before` or `after` into the dispatch's buffers. */
export function splitBuffers({ bufferSizes }: Dispatch, bytes: Uint8Array): Uint8Array<ArrayBuffer>[] {
  let end = 0;
  return bufferSizes.map((size) => bytes.slice(end, (end += size)));
}
