import type { LoadJob } from '../load-job.js';
import type { FileData } from '../load-options.js';
import { attempt } from './attempt.js';

/** Tests the tag, since a value from an iframe or a test runner's realm fails `instanceof`. */
export function isFileData(value: unknown): value is FileData {
  const tag = Object.prototype.toString.call(value);
  return ArrayBuffer.isView(value) || /^\[object (Blob|File|(Shared)?ArrayBuffer)\]$/.test(tag);
}

/** Data that is already in memory is viewed, not copied. */
export async function readFileData(job: LoadJob, data: FileData, label: string): Promise<Uint8Array> {
  job.spend('bytes of file', 'size' in data ? data.size : data.byteLength);
  if (!('size' in data)) {
    // A buffer that was transferred to a worker has no length, and cannot be viewed.
    if (data.byteLength === 0) return new Uint8Array();
    return ArrayBuffer.isView(data)
      ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength)
      : new Uint8Array(data);
  }
  const explain = (reason: string): string => `${label} could not be read (${reason}). Choose it again.`;
  return new Uint8Array(await attempt(job, () => data.arrayBuffer(), explain));
}
