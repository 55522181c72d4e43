import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import { USAGE } from '../../gpu/buffers/memory.js';
import { PagedBuffer } from '../../gpu/buffers/paged-buffer.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import { sendRows } from '../../simulation/send-rows.js';
import type { Dolls } from '../dolls.js';
import { REPORT, stateBytes } from '../layout.js';
import { packModel } from '../model-data.js';
import type { JointData } from './joint-data.js';

/** A crowd's ragdoll buffers on one device. The pools take memory only while they have rows. */
export class RagdollBuffers {
  readonly bindings: Bindings;
  readonly reports: GrowingBuffer;
  private readonly poses: PagedBuffer;
  private readonly controls: PagedBuffer;
  private readonly states: GrowingBuffer;
  private readonly constants: GPUBuffer[] = [];
  private awakeCapacity = 0;
  private isNew = true;

  constructor(
    private readonly context: GpuContext,
    private readonly dolls: Dolls,
    { drivenJoints, followers }: JointData,
  ) {
    const { memory } = context;
    const { setup, poses } = dolls;
    this.poses = new PagedBuffer(memory, 'ragdoll poses', poses.maxRows);
    this.controls = new PagedBuffer(memory, 'ragdoll controls', setup.maxAwake);
    this.states = new GrowingBuffer(memory, 'ragdoll states', true);
    this.reports = new GrowingBuffer(memory, 'ragdoll reports');
    this.bindings = {
      ragdollModel: this.createConstant('ragdoll model', packModel(setup.model), USAGE.uniform),
      drivenJoints: this.createConstant('ragdoll joints', drivenJoints, USAGE.uniform),
      followers: this.createConstant('ragdoll followers', followers, USAGE.storage),
      ragdollPoses: this.poses.page(0),
      ragdollControls: this.controls.page(0),
      ragdollStates: this.states,
      ragdollReports: this.reports,
    };
  }

  get poseBuffer(): GPUBuffer {
    return this.poses.page(0).buffer;
  }

  upload(): void {
    const { poses, awake, setup, bySlot } = this.dolls;
    // Not in the constructor, since a device that still works goes on taking the changes until this one replaces it.
    if (this.isNew) for (const { poseRow } of bySlot.values()) poses.table.touch(poseRow);
    this.isNew = false;
    sendRows(this.context, poses.table, this.poses);
    sendRows(this.context, awake.controls, this.controls);
    this.awakeCapacity = grownCapacity(this.awakeCapacity, awake.end, setup.maxAwake);
    this.states.reserve(stateBytes(this.awakeCapacity, setup.model.bodies.length));
    this.reports.reserve(this.awakeCapacity * REPORT.words * 4);
  }

  releaseIfIdle(): void {
    const { poses, awake } = this.dolls;
    if (awake.end === 0) {
      this.awakeCapacity = 0;
      awake.controls.markClean();
      for (const part of [this.controls, this.states, this.reports]) part.release();
    }
    if (poses.end === 0) {
      poses.table.markClean();
      this.poses.release();
    }
  }

  destroy(): void {
    for (const part of [this.poses, this.controls, this.states, this.reports]) part.destroy();
    for (const buffer of this.constants) this.context.memory.retire(buffer);
  }

  private createConstant(
    label: string,
    words: Uint32Array<ArrayBuffer>,
    usage: number,
  ): { buffer: GPUBuffer } {
    const { memory } = this.context;
    const buffer = memory.create(label, words.byteLength, usage | USAGE.copyTo);
    memory.write(buffer, 0, words);
    this.constants.push(buffer);
    return { buffer };
  }
}
