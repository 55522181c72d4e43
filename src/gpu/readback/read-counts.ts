import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import { MAX_LISTS } from '../pose/draw-lists.js';

/** The cull counters, and then the lengths of each page's draw lists. Empty without a pose. It resolves some time after `commands` is submitted. */
export async function readCounters(
  commands: Commands,
  { context, culler, isPosed, target, far }: CrowdGpu,
): Promise<Uint32Array[]> {
  if (!isPosed) return [];
  const { counters } = culler;
  const read = async (buffer: GPUBuffer, words: number, offset = 0): Promise<Uint32Array> =>
    new Uint32Array(await context.channel.read(commands, buffer, words * 4, offset));
  return Promise.all([
    read(counters.buffer, 3, counters.offset),
    ...[...target.pages, ...(far?.pages ?? [])].map((page) => read(page.lists.buffer, MAX_LISTS)),
  ]);
}
