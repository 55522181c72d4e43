import { clockStamp } from '../../blend-list/layout.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { CrowdGpu } from '../../gpu/crowd-gpu.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import { Commands } from '../../gpu/passes/commands.js';
import type { Kernel } from '../../gpu/passes/kernel.js';
import { encodePasses } from '../../gpu/passes/pass.js';
import { ReadbackPose, withAncestors } from '../../gpu/readback/readback-pose.js';
import type { Doll } from '../doll.js';
import { CAPTURE } from '../layout.js';
import { LOOK_AHEAD_SECONDS } from '../start-motion.js';
import { CAPTURE_WGSL } from './kernels.js';

/** The most characters in one pose. It bounds the memory of their records. */
const MAX_BATCH = 2048;

/**
 * Poses some characters, visible or not, and gives their ragdolls the result. See shaders/ragdoll/capture.wgsl.
 * Each call submits its own work, and needs the crowds to be uploaded.
 */
export class Captures {
  /** For the pose that the character shows, which includes any flinch or earlier fall. */
  readonly shown: ReadbackPose;
  /** For the pose that it would have if it were no ragdoll. */
  readonly animated: ReadbackPose;
  private readonly uniform: UniformBlock;
  private readonly rows: GrowingBuffer;
  private readonly bindings: Bindings;

  constructor(
    private readonly gpu: CrowdGpu,
    private readonly kernel: Kernel,
    shared: Bindings,
  ) {
    this.shown = new ReadbackPose(gpu);
    this.animated = new ReadbackPose(gpu);
    this.uniform = gpu.context.uniforms.create(CAPTURE_WGSL, 'Capture');
    this.rows = new GrowingBuffer(gpu.context.memory, 'captured ragdolls');
    this.bindings = { ...shared, capture: this.uniform, capturedRows: this.rows };
  }

  /** @param lead Seconds of the present update that have passed already. */
  begin(dolls: readonly Doll[], lead: number): void {
    const standing = dolls.filter(({ isDown }) => !isDown);
    this.capture(this.shown, standing, { mode: CAPTURE.begin, seconds: 0, lead });
    this.capture(this.animated, standing, { mode: CAPTURE.aim });
    const falling = dolls.filter(({ isDown }) => isDown);
    if (falling.length === 0) return;
    try {
      this.setTimeAhead(LOOK_AHEAD_SECONDS);
      this.capture(this.shown, falling, { mode: CAPTURE.ahead, seconds: 0 });
    } finally {
      this.setTimeAhead(0);
    }
    this.capture(this.shown, falling, { mode: CAPTURE.begin, seconds: -LOOK_AHEAD_SECONDS, lead });
  }

  /** @param seconds Since their last capture. */
  follow(dolls: readonly Doll[], seconds: number): void {
    this.capture(this.animated, dolls, { mode: CAPTURE.follow, seconds });
  }

  /** Frees the memory that grows with the number of characters. */
  release(): void {
    for (const part of [this.shown.target, this.animated.target, this.rows]) part.release();
  }

  destroy(): void {
    for (const part of [this.shown, this.animated, this.uniform, this.rows]) part.destroy();
  }

  /** The GPU carries blend lists and transforms forward in time, so a later pose needs only a later clock. */
  private setTimeAhead(seconds: number): void {
    for (const gpu of withAncestors(this.gpu)) {
      gpu.frame.set({ now: clockStamp(gpu.data.source.time + seconds) });
      gpu.worldTransforms?.invalidate();
    }
  }

  private capture(pose: ReadbackPose, dolls: readonly Doll[], values: Record<string, number>): void {
    const { context } = this.gpu;
    const batchSize = Math.min(pose.maxSlots, MAX_BATCH);
    this.uniform.set(values);
    for (let first = 0; first < dolls.length; first += batchSize) {
      const batch = dolls.slice(first, first + batchSize);
      const awakeRows = Uint32Array.from(batch, ({ awakeRow }) => awakeRow);
      this.rows.reserve(grownCapacity(this.rows.buffer.size, awakeRows.byteLength));
      context.memory.write(this.rows.buffer, 0, awakeRows);
      const commands = new Commands(context);
      encodePasses(commands, pose.inputPasses);
      pose.encode(
        commands,
        batch.map(({ slot }) => slot),
      );
      pose.target.dispatch(commands, 'ragdoll capture', this.kernel, this.bindings);
      commands.submit();
    }
  }
}
