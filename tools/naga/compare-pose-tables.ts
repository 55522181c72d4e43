// Compares what two compilers left in the table of shared poses. A race decides which key gets which bucket and which pose,
// so only the numbers of poses can agree. See shaders/far/pose-table.wgsl.

/** The kernels that take poses from the table's counters. */
export const POSE_TABLE_KERNELS = ['findPoses', 'keepFromNear'];

/** A last bit can round a few characters to the next step. */
const MAX_SHARE = 0.01;

/** @param sharing The kernel's uniform of that name. */
export function comparePoseTables(
  dawn: Uint8Array,
  naga: Uint8Array,
  sharing: Uint8Array,
): string | undefined {
  const word = (bytes: Uint8Array, at: number): number =>
    new DataView(bytes.buffer, bytes.byteOffset).getUint32(at * 4, true);
  // How far a full table overflows is a race too.
  const [expected, actual] = [dawn, naga].map(
    (table) => Math.min(word(table, 0), word(sharing, 0)) + word(table, 1),
  );
  if (Math.abs(expected - actual) <= Math.ceil(expected * MAX_SHARE)) return undefined;
  return `${actual} poses, where Dawn has ${expected}`;
}
