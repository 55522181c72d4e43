// Basis Universal's transcoder. Its WebAssembly is fetched for the first image that needs it.
import type { Basis } from 'virtual:basis-transcoder';
import { PhalanxError } from '../../common/errors.js';
import { LEVEL_FORMATS, levelLayout, type LevelFormat } from '../image-levels.js';
import { damaged, type Ktx2Image, type Level } from './container.js';

/** The transcoder's `transcoder_texture_format`. */
const TARGETS: Record<LevelFormat, number> = {
  'etc2-rgb8unorm': 0,
  'etc2-rgba8unorm': 1,
  'bc7-rgba-unorm': 6,
  'astc-4x4-unorm': 10,
  rgba8unorm: 13,
};
const DEFAULT_CHANNEL = -1;
const UASTC_BLOCK_BYTES = 16;
/** A few milliseconds of work. */
const BLOCKS_PER_STRIP = 8192;

let loading: Promise<Basis> | undefined;

async function unzip(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const zipped = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) zipped[at] = text.charCodeAt(at);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function instantiate(pause: () => Promise<void>): Promise<Basis> {
  try {
    const { createBasis, WASM_GZIP_BASE64 } = await import('virtual:basis-transcoder');
    const basis = await createBasis({ wasmBinary: await unzip(WASM_GZIP_BASE64), printErr() {} });
    basis.initializeBasis();
    await pause();
    return basis;
  } catch (cause) {
    throw new PhalanxError(
      'load-failed',
      `The KTX2 transcoder did not load (${String(cause)}). A content security policy must allow 'wasm-unsafe-eval'.`,
      { cause },
    );
  }
}

/** After a failure, the next call gets a new instance, since damaged data may have stopped this one half-way. */
async function withBasis<T>(pause: () => Promise<void>, work: (basis: Basis) => Promise<T>): Promise<T> {
  try {
    return await work(await (loading ??= instantiate(pause)));
  } catch (cause) {
    loading = undefined;
    throw cause instanceof PhalanxError ? cause : damaged('the transcoder stopped', cause);
  }
}

/** ETC1S is entropy-coded from the first block of a level to the last, so it can pause only between levels. */
export function transcodeEtc1s(
  bytes: Uint8Array,
  levels: readonly Level[],
  format: LevelFormat,
  pause: () => Promise<void>,
): Promise<Uint8Array[]> {
  return withBasis(pause, async (basis) => {
    const file = new basis.KTX2File(bytes);
    if (!file.startTranscoding()) throw damaged('its ETC1S tables cannot be read');
    const results = [];
    for (const { index, width, height } of levels) {
      await pause();
      const out = new Uint8Array(levelLayout(format, width, height).byteLength);
      if (!file.transcodeImage(out, index, 0, 0, TARGETS[format], 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL))
        throw damaged(`level ${index} is not valid ETC1S`);
      results.push(out);
    }
    file.delete();
    return results;
  });
}

export function uastcByteLength({ width, height }: Level): number {
  return Math.ceil(width / 4) * Math.ceil(height / 4) * UASTC_BLOCK_BYTES;
}

/** UASTC's blocks stand alone, so a level is transcoded in strips. */
export function transcodeUastc(
  { hasAlpha }: Ktx2Image,
  { index, width, height, bytes }: Level,
  format: LevelFormat,
  pause: () => Promise<void>,
): Promise<Uint8Array> {
  return withBasis(pause, async (basis) => {
    const { blockSide, blockBytes } = LEVEL_FORMATS[format];
    const { bytesPerRow, byteLength } = levelLayout(format, width, height);
    const out = new Uint8Array(byteLength);
    const columns = Math.ceil(width / 4);
    const stripHeight = Math.ceil(BLOCKS_PER_STRIP / columns) * 4;
    for (let top = 0; top < height; top += stripHeight) {
      const rows = Math.min(stripHeight, height - top);
      const blockRows = Math.ceil(rows / 4);
      const first = (top / 4) * columns * UASTC_BLOCK_BYTES;
      const blocks = bytes.subarray(first, first + blockRows * columns * UASTC_BLOCK_BYTES);
      const strip = out.subarray(
        (top / blockSide) * bytesPerRow,
        Math.ceil((top + rows) / blockSide) * bytesPerRow,
      );
      // prettier-ignore
      const isDone = basis.transcodeUASTCImage(
        TARGETS[format], strip, strip.length / blockBytes,
        blocks, columns, blockRows, width, rows, 0, 0, blocks.length,
        0, hasAlpha, false, 0, 0, DEFAULT_CHANNEL, DEFAULT_CHANNEL,
      );
      if (!isDone) throw damaged(`level ${index} is not valid UASTC`);
      await pause();
    }
    return out;
  });
}
