import type { GpuContext } from '../gpu/context.js';
import { Commands } from '../gpu/passes/commands.js';
import type { GpuTimer } from '../gpu/passes/gpu-timer.js';
import type { Crowd } from './crowd.js';

/** What only the GPU knows about a pose. */
export interface GpuStats {
  /** Summed over the crowds. See `VisibilityCounts`. */
  posed: number;
  dropped: number;
  drawn: number;
  triangles: number;
  /** Milliseconds by pass, such as `cull`, `pose` or a modifier's name. Empty without `timing` or timestamps. */
  gpuMs: Record<string, number>;
}

/** The cost of the last frame. */
export interface EngineStats extends GpuStats {
  /** Alive, in all crowds. */
  characters: number;
  /** Characters that the last `advance` spent any time on. */
  ticked: number;
  /** Samples left out of poses because a character had more than `maxBlendEntries`. */
  samplesDropped: number;
  /** Main-thread milliseconds in the last `advance` and the last `pose`. */
  cpuMs: { advance: number; pose: number };
  /** By the last pose. */
  bytesUploaded: number;
  /** Bytes of GPU memory: in all, and in the clip tables in use. */
  memory: { total: number; clips: number };
}

export const NO_GPU_STATS: GpuStats = { posed: 0, dropped: 0, drawn: 0, triangles: 0, gpuMs: {} };

export async function readGpuStats(
  context: GpuContext,
  crowds: Iterable<Crowd>,
  timer: GpuTimer | undefined,
): Promise<GpuStats> {
  const commands = new Commands(context);
  const reads = Array.from(crowds, ({ poser }) => poser.readCounts(commands));
  commands.submit();
  const [gpuMs = {}, ...allCounts] = await Promise.all([timer?.read(), ...reads]);
  const stats = { ...NO_GPU_STATS, gpuMs };
  for (const counts of allCounts) {
    for (const key of ['posed', 'dropped', 'drawn', 'triangles'] as const) stats[key] += counts[key];
  }
  return stats;
}

export function controllerStats(
  crowds: Iterable<Crowd>,
): Pick<EngineStats, 'characters' | 'ticked' | 'samplesDropped'> {
  const stats = { characters: 0, ticked: 0, samplesDropped: 0 };
  for (const { controller } of crowds) {
    stats.characters += controller.count;
    stats.ticked += controller.counts.ticked;
    stats.samplesDropped += controller.counts.dropped;
  }
  return stats;
}
