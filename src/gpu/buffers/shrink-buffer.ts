// Apart from growing-buffer.ts, so that only the code that shrinks buffers downloads it.
import type { GrowingBuffer } from './growing-buffer.js';
import { TABLE_USAGE } from './memory.js';

/** Frees all but the first `bytes`, which keep their content. */
export function shrinkBuffer(growing: GrowingBuffer, bytes: number): void {
  const { buffer: old, memory, label } = growing;
  if (bytes >= old.size) return;
  growing.buffer = memory.create(label, bytes, TABLE_USAGE);
  const encoder = memory.device.createCommandEncoder();
  encoder.copyBufferToBuffer(old, 0, growing.buffer, 0, bytes);
  memory.device.queue.submit([encoder.finish()]);
  memory.retire(old);
}
