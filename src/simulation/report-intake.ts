import { grown } from '../common/grow.js';
import type { Controller } from '../control/controller.js';
import { isGoingBack, SIMULATED } from '../gpu/simulate/layout.js';
import { orderEvents } from '../locomotion/event-order.js';
import { GAIT_ROW } from '../locomotion/gait-row.js';
import type { GaitMirror } from './gait-mirror.js';
import { LatestReports, type PackedReport } from './latest-reports.js';
import { PACKED, stridesOf, unpackGait, viewsOf } from './packed-row.js';
import type { SlotRange } from './report-blocks.js';
import type { ReportedRows } from './simulated-gpu.js';
import type { TransformMirror } from './transform-mirror.js';

/**
 * Brings a crowd's mirrors up to the GPU's reports. A row of a step's report is unpacked only when something needs it:
 * a read of that character, a footstep, or `groundSpeed()`.
 */
export class ReportIntake {
  readonly latest = new LatestReports();
  private firesEvents = false;
  private slots = new Int32Array(0);
  private readonly gaitRow = viewsOf(new ArrayBuffer(GAIT_ROW.words * 4));

  constructor(
    private readonly controller: Controller,
    private readonly transforms: TransformMirror,
    private readonly gaits: GaitMirror | undefined,
  ) {}

  /** Brings a character's mirrors up to the latest report. The footsteps in that have already been fired, if any were to be. */
  catchUp(slot: number): void {
    if (this.transforms.isSimulated(slot) && this.latest.hasNews(slot)) this.unpack(slot, false);
  }

  receivePacked(report: PackedReport): void {
    const { mover, transformCommands } = this.controller;
    this.startFootstepsIfHeard();
    this.latest.store(report);
    if (!this.firesEvents && !mover.watchSpeeds && !transformCommands.onMove) return;
    for (const range of report.ranges) this.receiveEach(range, (slot) => this.skim(slot));
  }

  receiveExact(report: ReportedRows): void {
    const words = new Uint32Array(report.transforms);
    const gaitRows = viewsOf(report.gaits ?? new ArrayBuffer(0));
    this.startFootstepsIfHeard();
    this.receiveEach(report, (slot) => {
      const row = slot - report.first;
      if (!this.transforms.receive(slot, words, row * SIMULATED.words)) return false;
      this.gaits?.receive(slot, gaitRows, row * GAIT_ROW.words, this.firesEvents);
      this.latest.markKnown(slot);
      if (isGoingBack(words[row * SIMULATED.words + SIMULATED.owner]))
        this.controller.transformCommands.bringToPresent(slot);
      return true;
    });
  }

  /** When the game has begun to read events, passes over the footsteps that were reported before. */
  private startFootstepsIfHeard(): void {
    if (this.firesEvents || !this.gaits || !this.controller.dispatcher.isObserved) return;
    for (let slot = 0; slot < this.controller.ids.slotCount; slot++) this.catchUp(slot);
    this.firesEvents = true;
  }

  /** @param receive Takes in a slot's rows, and returns whether they were news. */
  private receiveEach({ first, end }: SlotRange, receive: (slot: number) => boolean): void {
    const { log, mover, transformCommands } = this.controller;
    const slots = (this.slots = grown(this.slots, end - first));
    const logLength = log.length;
    let count = 0;
    for (let slot = first; slot < end; slot++) if (receive(slot)) slots[count++] = slot;
    if (log.length > logLength) orderEvents(log, log.count, logLength, log.length);
    mover.watchSpeeds?.(slots.subarray(0, count));
    transformCommands.onMove?.(slots.subarray(0, count));
  }

  /** Takes in only as much of a packed row as footsteps and conditions need. Returns whether the row is news. */
  private skim(slot: number): boolean {
    const { latest, transforms, gaits } = this;
    if (!transforms.isSimulated(slot) || !latest.hasNews(slot)) return false;
    const { rows } = latest;
    const at = slot * PACKED.words;
    if (this.controller.mover.watchSpeeds) transforms.receivePackedVelocity(slot, rows);
    if (
      this.firesEvents &&
      !gaits?.passQuietly(slot, stridesOf(rows, at), rows.f32[at + PACKED.phase], latest.stampOf(slot))
    )
      this.unpack(slot, true);
    return true;
  }

  private unpack(slot: number, firesEvents: boolean): void {
    const { latest, gaits, gaitRow } = this;
    latest.markKnown(slot);
    this.transforms.receivePacked(slot, latest.rows, latest.stampOf(slot));
    if (!gaits) return;
    unpackGait(latest.rows, slot * PACKED.words, latest.stampOf(slot), gaitRow);
    gaits.receive(slot, gaitRow, 0, firesEvents);
  }
}
