import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Doll } from '../doll.js';
import type { Dolls } from '../dolls.js';
import { POSE, REPORT } from '../layout.js';
import { readReport } from '../reports.js';
import type { RagdollBuffers } from './ragdoll-buffers.js';

/** Only a stall puts more than this on their way at once, and newer reports can then wait. */
const MAX_PENDING = 6;
/**
 * The poses of this many awake ragdolls come back in each update, in turn. A snapshot and a lost device then find a pose
 * that is not too old.
 */
const POSES_PER_UPDATE = 16;

/** Brings the ragdolls' reports and poses back from the GPU, in the order in which they were asked for. */
export class Fetches {
  /** Resolves when all so far have arrived or been lost. */
  arrived: Promise<void> = Promise.resolve();
  private readonly gathered: GrowingBuffer;
  private pendingCount = 0;
  private nextRow = 0;
  private isDestroyed = false;

  constructor(
    private readonly context: GpuContext,
    private readonly dolls: Dolls,
    private readonly buffers: RagdollBuffers,
  ) {
    this.gathered = new GrowingBuffer(context.memory, 'fetched ragdolls');
  }

  /** Call after each update's publish kernel. */
  encodeUpdate(commands: Commands): void {
    if (this.pendingCount >= MAX_PENDING) return;
    const { awake, settling, transforms } = this.dolls;
    const wanted = [...settling];
    settling.clear();
    if (this.nextRow >= awake.end) this.nextRow = 0;
    for (const doll of awake.dollByRow.slice(this.nextRow, (this.nextRow += POSES_PER_UPDATE)))
      if (doll?.isDown) wanted.push(doll);
    if (awake.end > 0 && transforms.count > 0) this.fetchReports(commands);
    if (wanted.length > 0) this.fetchPoses(commands, wanted);
  }

  /** Fetches the pose of every ragdoll that the GPU has written. */
  encodeAll(commands: Commands): void {
    const { awake, settling } = this.dolls;
    this.fetchPoses(commands, [...awake.dolls, ...settling]);
    settling.clear();
  }

  release(): void {
    this.gathered.release();
  }

  destroy(): void {
    this.isDestroyed = true;
    this.gathered.destroy();
  }

  fetchReports(commands: Commands): void {
    const { dolls } = this;
    const { end, dollByRow } = dolls.awake;
    const { time } = dolls.crowd;
    const reading = this.context.channel.read(commands, this.buffers.reports.buffer, end * REPORT.words * 4);
    this.whenArrived(reading, (words, floats) => {
      // A row may have a new ragdoll by now, but that one has a higher serial.
      for (let row = 0; row < end; row++) {
        const doll = dollByRow[row];
        if (doll?.isDown) dolls.receiveReport(doll, readReport(words, floats, row * REPORT.words, time));
      }
    });
  }

  private fetchPoses(commands: Commands, wanted: Doll[]): void {
    const { dolls, gathered } = this;
    const { stride } = dolls.poses.table;
    const { time } = dolls.crowd;
    const rowBytes = stride * 4;
    wanted.sort((a, b) => a.poseRow - b.poseRow);
    gathered.reserve(grownCapacity(gathered.buffer.size, wanted.length * rowBytes));
    for (let first = 0, end = 1; first < wanted.length; first = end++) {
      while (wanted[end]?.poseRow === wanted[end - 1].poseRow + 1) end++;
      const [from, to, size] = [wanted[first].poseRow, first, end - first].map((rows) => rows * rowBytes);
      commands.encoder.copyBufferToBuffer(this.buffers.poseBuffer, from, gathered.buffer, to, size);
    }
    const serials = wanted.map(({ serial }) => serial);
    const reading = this.context.channel.read(commands, gathered.buffer, wanted.length * rowBytes);
    this.whenArrived(reading, (words, floats) =>
      wanted.forEach((doll, index) => {
        const at = index * stride;
        const report = readReport(words, floats, at + POSE.report, time);
        dolls.receivePose(doll, serials[index], words.subarray(at, at + stride), report);
      }),
    );
  }

  private whenArrived(
    reading: Promise<ArrayBuffer>,
    receive: (words: Uint32Array, floats: Float32Array) => void,
  ): void {
    this.pendingCount++;
    // A read fails only with its device, and the next device starts the ragdolls again.
    this.arrived = Promise.all([reading.catch(() => undefined), this.arrived]).then(([bytes]) => {
      this.pendingCount--;
      if (bytes && !this.isDestroyed) receive(new Uint32Array(bytes), new Float32Array(bytes));
    });
  }
}
