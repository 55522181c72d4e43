// In: a crowd's last pose, and the joints that objects follow. Out: a buffer with the GPU's matrix of each joint.
import followedWgsl from '../../../shaders/adapter-support/followed-joints.wgsl?raw';
import type { Crowd } from '../../index.js';
import type { JointTracker } from '../joint-tracker.js';
import { JOINTS_WGSL } from './joints-wgsl.js';
import { ListScan, type ScanKernel } from './list-scan.js';
import { ScratchBuffer } from './scratch-buffer.js';

const LABEL = 'phalanx followed joints';
const KERNEL: ScanKernel = { label: LABEL, code: followedWgsl + JOINTS_WGSL, entryPoint: 'main' };
/** Words in the shader's `FollowedJoint`. */
const JOINT = { bind: 0, origin: 16, index: 19, slot: 20, words: 24 } as const;
const MATRIX_BYTES = 64;

/** Where a vertex shader finds one followed joint. */
export interface GpuJoint {
  /** An `array<mat4x4f>`. A matrix is all zeros if no view sees its character. */
  readonly matrices: GPUBuffer;
  readonly index: number;
  /** The matrix goes from the joint's space to the crowd's, less this point. */
  readonly origin: readonly number[];
}

/** The followed joints of one crowd on one device. */
export class FollowedJoints {
  private readonly scan: ListScan;
  private readonly followed: ScratchBuffer;
  private readonly matrices: ScratchBuffer;
  private readonly byTracker = new Map<JointTracker, GpuJoint>();

  constructor(
    device: GPUDevice,
    private readonly crowd: Crowd,
  ) {
    this.scan = new ListScan(device, crowd.drawing);
    this.followed = new ScratchBuffer(device, LABEL);
    this.matrices = new ScratchBuffer(device, LABEL);
  }

  /** As of the last `update`. Undefined if that had no character for the tracker. */
  find(tracker: JointTracker): GpuJoint | undefined {
    return this.byTracker.get(tracker);
  }

  /** Records the compute pass that finds the joints in the last pose. */
  update(encoder: GPUCommandEncoder, trackers: Iterable<JointTracker>): void {
    const { crowd } = this;
    this.byTracker.clear();
    const live = [...trackers].filter(({ id }) => crowd.has(id));
    if (live.length === 0) return;
    live.sort((a, b) => crowd.slot(a.id) - crowd.slot(b.id));

    const matrices = this.matrices.reserve(live.length * MATRIX_BYTES);
    const words = new Uint32Array(live.length * JOINT.words);
    const floats = new Float32Array(words.buffer);
    live.forEach((tracker, index) => {
      const at = index * JOINT.words;
      const joint = crowd.drawing.joint(tracker.joint);
      const origin = tracker.lastPosition.map(Math.fround);
      floats.set(joint.bind, at + JOINT.bind);
      floats.set(origin, at + JOINT.origin);
      words[at + JOINT.index] = joint.index;
      words[at + JOINT.slot] = crowd.slot(tracker.id);
      this.byTracker.set(tracker, { matrices, index, origin });
    });
    const followed = this.followed.write(words.buffer);

    encoder.clearBuffer(matrices);
    const pass = encoder.beginComputePass({ label: LABEL });
    crowd.drawing.pages.forEach((page, index) => {
      if (page.maxInstances > 0)
        this.scan.dispatch(pass, page, index, [[KERNEL, followed, { buffer: matrices }]]);
    });
    pass.end();
  }

  destroy(): void {
    for (const part of [this.scan, this.followed, this.matrices]) part.destroy();
  }
}
