import { cached } from '../../common/cached.js';
import { PhalanxError } from '../../common/errors.js';
import type { ReadSideFile } from '../source/side-files.js';
import { field, type GltfJson } from './gltf-json.js';

type Meshopt = typeof import('./meshopt.js');

const MESHOPT_EXTENSIONS = ['EXT_meshopt_compression', 'KHR_meshopt_compression'] as const;

/** The bytes behind a file's buffer views, decompressed where need be. */
export class BufferViews {
  private readonly decoded = new Map<number, Uint8Array>();

  private constructor(
    private readonly json: GltfJson,
    /** A buffer that failed to load is an error only if something reads it. */
    private readonly buffers: readonly (Uint8Array | PhalanxError)[],
    private readonly meshopt: Meshopt | undefined,
  ) {}

  static async load(
    json: GltfJson,
    binary: Uint8Array | undefined,
    readSideFile: ReadSideFile,
  ): Promise<BufferViews> {
    json.job.check('side files', json.list('buffers').length);
    const readBuffer = async (index: number): Promise<Uint8Array> => {
      const { uri, byteLength, extensions } = json.get('buffers', index);
      const isFallback = Object.values(extensions).some((extension) => extension.fallback);
      if (uri && !isFallback) return readSideFile(uri, byteLength);
      if (binary && !isFallback) return binary;
      throw json.job.damaged(`buffers[${index}] has no data`);
    };
    const isCompressed = json
      .list('bufferViews')
      .some((view) =>
        MESHOPT_EXTENSIONS.some(
          (name) => (field(field(view, 'extensions'), name) ?? undefined) !== undefined,
        ),
      );
    const [buffers, meshopt] = await Promise.all([
      Promise.all(json.list('buffers').map((_, index) => readBuffer(index).catch(keepFileError))),
      isCompressed ? loadMeshopt(json) : undefined,
    ]);
    return new BufferViews(json, buffers, meshopt);
  }

  bytes(index: number): Uint8Array {
    const view = this.json.get('bufferViews', index);
    const name = MESHOPT_EXTENSIONS.find((extension) => view.extensions?.[extension] !== undefined);
    if (!name) return this.range(index, view);
    return cached(this.decoded, index, () => this.meshopt!.decodeView(this.json, this, index, name));
  }

  /** @param view For messages. */
  range(view: number, range: { buffer: number; byteOffset: number; byteLength: number }): Uint8Array {
    const { uri, byteLength } = this.json.get('buffers', range.buffer);
    const buffer = this.buffers[range.buffer];
    if (buffer instanceof PhalanxError) throw buffer;
    const end = range.byteOffset + range.byteLength;
    if (end <= buffer.length) return buffer.subarray(range.byteOffset, end);
    if (buffer.length >= byteLength)
      throw this.json.job.damaged(`bufferViews[${view}] runs past its buffer's end`);
    const label = uri && !uri.startsWith('data:') ? JSON.stringify(uri) : `buffers[${range.buffer}]`;
    throw this.json.job.error(
      'invalid-file',
      `${label} is truncated: it has ${buffer.length} of ${byteLength} bytes. Copy or download it again.`,
    );
  }
}

/**
 * Returns an error about one part of a file, to report later. Rethrows aborts and exceeded limits, which end the load.
 */
export function keepFileError(error: unknown): PhalanxError {
  if (error instanceof PhalanxError && error.code !== 'limit-exceeded') return error;
  throw error;
}

async function loadMeshopt({ job }: GltfJson): Promise<Meshopt> {
  try {
    const meshopt = await import('./meshopt.js');
    await meshopt.ready;
    return meshopt;
  } catch (cause) {
    throw job.decoderFailed('meshopt', cause);
  }
}
