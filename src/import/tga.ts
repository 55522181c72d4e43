// In: a TGA image, which game assets often have and browsers cannot decode. Out: the same image as a BMP, which they can.
//
// Neither format compresses much, so this is little more than a copy. The TGA libraries on npm decode in one call, which
// blocks the page for a large texture, and allocate whatever a header claims.
import type { LoadJob } from './load-job.js';

interface Header {
  readonly width: number;
  readonly height: number;
  readonly kind: number;
  readonly isRunLength: boolean;
  readonly isTopDown: boolean;
  readonly isRightToLeft: boolean;
  readonly pixelBytes: number;
  readonly palette: { at: number; firstIndex: number; length: number; entryBytes: number };
  readonly pixelsAt: number;
}

const TGA_HEADER_BYTES = 18;
const [INDEXED, COLOR, GREY] = [1, 2, 3];
const RUN_LENGTH = 8;
/** By kind of image. */
const PIXEL_BITS = new Map([
  [INDEXED, [8, 16]],
  [COLOR, [15, 16, 24, 32]],
  [GREY, [8, 16]],
]);
const MAX_RUN = 128;
/** A file header and a BITMAPV4HEADER, the first with an alpha mask. Padded, so that the pixels are aligned. */
const BMP_HEADER_BYTES = 124;
const OPAQUE = 0xff000000;
const PIXELS_PER_RANGE = 65_536;

/** Undefined unless `bytes` are a whole TGA image. */
export async function tgaToBmp(job: LoadJob, bytes: Uint8Array): Promise<Uint8Array | undefined> {
  const header = readHeader(bytes);
  if (!header) return undefined;
  const count = header.width * header.height;
  job.spend('bytes of decoded data', count * 4);
  const bmp = new Uint8Array(BMP_HEADER_BYTES + count * 4);
  writeBmpHeader(bmp, header);
  const pixels = new Uint32Array(bmp.buffer, BMP_HEADER_BYTES);
  if (!(await readPixels(job, bytes, header, pixels))) return undefined;
  await fillUnusedAlpha(job, pixels);
  for (let start = 0; header.isRightToLeft && start < count; start += header.width) {
    pixels.subarray(start, start + header.width).reverse();
    await job.pause();
  }
  return bmp;
}

/** TGA has no signature, so a file is known by a header that makes sense and that fits its length. */
function readHeader(bytes: Uint8Array): Header | undefined {
  if (bytes.length < TGA_HEADER_BYTES) return undefined;
  const uint16 = (at: number): number => bytes[at] | (bytes[at + 1] << 8);
  const [idBytes, hasPalette, type] = bytes;
  const [entryBits, pixelBits, flags] = [bytes[7], bytes[16], bytes[17]];
  const kind = type & ~RUN_LENGTH;
  if (hasPalette > 1 || !PIXEL_BITS.get(kind)?.includes(pixelBits)) return undefined;
  if (kind === INDEXED && !(hasPalette && PIXEL_BITS.get(COLOR)!.includes(entryBits))) return undefined;
  const palette = {
    at: TGA_HEADER_BYTES + idBytes,
    firstIndex: uint16(3),
    length: hasPalette ? uint16(5) : 0,
    entryBytes: Math.ceil(entryBits / 8),
  };
  const header = {
    width: uint16(12),
    height: uint16(14),
    kind,
    isRunLength: type !== kind,
    isTopDown: (flags & 0x20) !== 0,
    isRightToLeft: (flags & 0x10) !== 0,
    pixelBytes: Math.ceil(pixelBits / 8),
    palette,
    pixelsAt: palette.at + palette.length * palette.entryBytes,
  };
  const count = header.width * header.height;
  const minBytes = (header.isRunLength ? count / MAX_RUN : count) * header.pixelBytes;
  return count > 0 && header.pixelsAt + minBytes <= bytes.length ? header : undefined;
}

/** Writes 0xAARRGGBB in the file's order. False if the file ends early. */
async function readPixels(
  job: LoadJob,
  bytes: Uint8Array,
  header: Header,
  pixels: Uint32Array,
): Promise<boolean> {
  const { isRunLength, pixelBytes } = header;
  const pixelAt = pixelReader(bytes, header);
  let [at, done] = [header.pixelsAt, 0];
  await job.inRanges(pixels.length, PIXELS_PER_RANGE, (_, end) => {
    while (done < end && at < bytes.length) {
      // A packet is up to 128 pixels, or one pixel to repeat that often. A plain image reads as packets of the first kind.
      const packet = isRunLength ? bytes[at++] : MAX_RUN - 1;
      const stop = Math.min(done + (packet % MAX_RUN) + 1, pixels.length);
      if (packet < MAX_RUN) {
        for (; done < stop; at += pixelBytes) pixels[done++] = pixelAt(at);
      } else {
        pixels.fill(pixelAt(at), done, stop);
        done = stop;
        at += pixelBytes;
      }
    }
  });
  return done === pixels.length && at <= bytes.length;
}

function pixelReader(bytes: Uint8Array, { kind, pixelBytes, palette }: Header): (at: number) => number {
  if (kind === COLOR) return (at) => colorAt(bytes, at, pixelBytes);
  if (kind === GREY)
    return (at) => (bytes[at] * 0x010101) | (pixelBytes === 2 ? bytes[at + 1] << 24 : OPAQUE);
  const colors = Uint32Array.from({ length: palette.length }, (_, entry) =>
    colorAt(bytes, palette.at + entry * palette.entryBytes, palette.entryBytes),
  );
  return (at) =>
    colors[(bytes[at] | (pixelBytes === 2 ? bytes[at + 1] << 8 : 0)) - palette.firstIndex] ?? OPAQUE;
}

/** Two bytes hold five bits each of red, green and blue. Programs disagree on the last bit, so it is ignored. */
function colorAt(bytes: Uint8Array, at: number, size: number): number {
  const low = bytes[at] | (bytes[at + 1] << 8);
  if (size > 2) return low | (bytes[at + 2] << 16) | (size === 4 ? bytes[at + 3] << 24 : OPAQUE);
  const high = ((low & 0x7c00) << 9) | ((low & 0x3e0) << 6) | ((low & 0x1f) << 3);
  return OPAQUE | high | ((high >> 5) & 0x070707);
}

/** Many programs write a fourth byte of 0 for an image without alpha. */
async function fillUnusedAlpha(job: LoadJob, pixels: Uint32Array): Promise<void> {
  let hasAlpha = false;
  await job.inRanges(pixels.length, PIXELS_PER_RANGE, (start, end) => {
    hasAlpha ||= pixels.subarray(start, end).some((pixel) => pixel >>> 24 !== 0);
  });
  if (hasAlpha) return;
  await job.inRanges(pixels.length, PIXELS_PER_RANGE, (start, end) => {
    for (let at = start; at < end; at++) pixels[at] |= OPAQUE;
  });
}

function writeBmpHeader(bmp: Uint8Array, { width, height, isTopDown }: Header): void {
  const fields = {
    fileBytes: bmp.length,
    reserved: 0,
    pixelsAt: BMP_HEADER_BYTES,
    infoBytes: 108,
    width,
    height: isTopDown ? -height : height,
    planesAndBits: 1 | (32 << 16),
    compression: 3, // BI_BITFIELDS
    pixelBytes: width * height * 4,
    resolutionAndPalette: [0, 0, 0, 0],
    masks: [0xff0000, 0xff00, 0xff, OPAQUE],
    colorSpace: 0x73524742, // 'sRGB'
  };
  bmp.set(new TextEncoder().encode('BM'));
  bmp.set(new Uint8Array(Int32Array.from(Object.values(fields).flat()).buffer), 2);
}
