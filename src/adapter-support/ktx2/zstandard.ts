import { Decompress } from 'fzstd';

const BYTES_PER_PUSH = 1 << 15;

/** Awaits `pause` between pieces. Rejects unless the result has exactly this length. */
export async function decompress(
  bytes: Uint8Array,
  length: number,
  pause: () => Promise<void>,
): Promise<Uint8Array> {
  const out = new Uint8Array(length);
  let end = 0;
  const stream = new Decompress((piece) => {
    // This throws at the first piece too many.
    out.set(piece, end);
    end += piece.length;
  });
  for (let at = 0; at < bytes.length; at += BYTES_PER_PUSH) {
    stream.push(bytes.subarray(at, at + BYTES_PER_PUSH), at + BYTES_PER_PUSH >= bytes.length);
    await pause();
  }
  if (end !== length) throw new RangeError(`${end} of ${length} bytes`);
  return out;
}
