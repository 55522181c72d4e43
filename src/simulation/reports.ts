import type { Commands } from '../gpu/passes/commands.js';
import type { SlotRange } from './report-blocks.js';
import type { ReportedRows, SimulatedGpu } from './simulated-gpu.js';

/** While this many reports are on their way, the GPU is behind, and a step asks for no more rows. */
const MAX_PENDING = 4;

export interface Report {
  /** The GPU side that made it. */
  readonly from: SimulatedGpu;
  readonly rows: readonly ReportedRows[];
}

/** Brings a simulation's results back through the channel, in the order in which they were asked for. */
export class Reports {
  /** Resolves once every report so far has been received, or lost with its device. */
  received: Promise<void> = Promise.resolve();
  private pending = 0;

  constructor(private readonly receive: (report: Report) => void) {}

  get isBehind(): boolean {
    return this.pending >= MAX_PENDING;
  }

  request(commands: Commands, from: SimulatedGpu, ranges: readonly SlotRange[]): void {
    if (ranges.length === 0) return;
    const rows = Promise.all(ranges.flatMap((range) => from.readRows(commands, range)));
    // A report that is lost with its device is replaced by the next one.
    const report = rows.catch(() => undefined);
    this.pending++;
    this.received = Promise.all([report, this.received.catch(() => undefined)]).then(([parts]) => {
      this.pending--;
      if (parts) this.receive({ from, rows: parts });
    });
  }
}
