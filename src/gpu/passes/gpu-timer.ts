import { USAGE } from '../buffers/memory.js';
import type { GpuContext } from '../context.js';
import { Commands } from './commands.js';

const MAX_PASSES = 1024;

/** Times the passes of the latest pose. Needs the device's 'timestamp-query' feature. */
export class GpuTimer {
  private readonly queries: GPUQuerySet;
  private readonly results: GPUBuffer;
  private labels: string[] = [];

  constructor(private readonly context: GpuContext) {
    const { memory } = context;
    this.queries = memory.device.createQuerySet({ type: 'timestamp', count: MAX_PASSES * 2 });
    this.results = memory.create('timestamps', MAX_PASSES * 16, USAGE.queryResolve | USAGE.copyFrom);
  }

  restart(): void {
    this.labels = [];
  }

  timePass(label: string): GPUComputePassTimestampWrites | undefined {
    if (this.labels.length === MAX_PASSES) return undefined;
    const first = (this.labels.push(label) - 1) * 2;
    return { querySet: this.queries, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 };
  }

  /** Milliseconds by label. */
  async read(): Promise<Record<string, number>> {
    const { labels, context } = this;
    if (labels.length === 0) return {};
    const commands = new Commands(context);
    commands.encoder.resolveQuerySet(this.queries, 0, labels.length * 2, this.results, 0);
    const bytes = context.channel.read(commands, this.results, labels.length * 16);
    commands.submit();
    const nanoseconds = new BigInt64Array(await bytes);
    const totals = new Map<string, number>();
    labels.forEach((label, pass) => {
      const elapsed = Math.max(Number(nanoseconds[pass * 2 + 1] - nanoseconds[pass * 2]), 0);
      totals.set(label, (totals.get(label) ?? 0) + elapsed / 1e6);
    });
    return Object.fromEntries(totals);
  }

  destroy(): void {
    this.queries.destroy();
    this.context.memory.retire(this.results);
  }
}
