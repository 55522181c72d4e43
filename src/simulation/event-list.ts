import type { GpuContext } from '../gpu/context.js';
import { TABLE_USAGE } from '../gpu/buffers/memory.js';
import type { Commands } from '../gpu/passes/commands.js';
import { Readbacks, type Mapped } from './readbacks.js';

/** The shaders' `SimulationEvent`. */
export interface SimulationEvent {
  readonly subject: number;
  readonly kind: number;
  readonly detail: number;
}

const EVENT_WORDS = 3;
/** The most events in one report. It bounds both the readback and the listeners' work in a frame. */
export const EVENTS_PER_REPORT = 4096;

/** Carries a system's events from the GPU to the CPU. See shaders/simulate/event-list.wgsl. */
export class EventList {
  /** Bind this as `eventList`. */
  readonly buffer: GPUBuffer;
  /** Resolves once every report so far has arrived or been lost. It is true if the last one had to refuse events. */
  hasOverflowed: Promise<boolean> = Promise.resolve(false);
  private readonly readbacks: Readbacks;

  /** @param receive Gets the events of each report, in no fixed order. */
  constructor(
    private readonly context: GpuContext,
    private readonly receive: (event: SimulationEvent) => void,
  ) {
    this.buffer = context.memory.create('events', (1 + EVENTS_PER_REPORT * EVENT_WORDS) * 4, TABLE_USAGE);
    this.readbacks = new Readbacks(context.memory);
  }

  /** @param encode Records the kernels that call `reportEvent`. */
  report(commands: Commands, encode: () => void): void {
    const { buffer } = this;
    commands.encoder.clearBuffer(buffer, 0, 4);
    encode();
    const arrival = this.readbacks.read(commands, buffer).catch(() => undefined);
    this.hasOverflowed = Promise.all([arrival, this.hasOverflowed]).then(
      ([report]) => report !== undefined && this.read(report),
    );
  }

  destroy(): void {
    this.readbacks.release();
    this.context.memory.retire(this.buffer);
  }

  private read({ words, unmap }: Mapped): boolean {
    const count = words[0] ?? 0;
    const end = 1 + Math.min(count, EVENTS_PER_REPORT) * EVENT_WORDS;
    for (let at = 1; at < end; at += EVENT_WORDS)
      this.receive({ subject: words[at], kind: words[at + 1], detail: words[at + 2] });
    unmap();
    return count > EVENTS_PER_REPORT;
  }
}
