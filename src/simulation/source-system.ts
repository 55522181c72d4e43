import followSource from '../../shaders/simulate/follow-source.wgsl?raw';
import motionSource from '../../shaders/simulate/motion-source.wgsl?raw';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import { joinBindings, type Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import type { Pass } from '../gpu/passes/pass.js';
import { KernelSet } from './kernel-set.js';
import type { CheckedBuffers } from './motion-buffers.js';
import { steeringPrelude } from './steering.js';
import { systemPrelude, type SimulationSystem, type SystemPasses } from './system.js';

/** The user's buffers, as shaders/simulate/motion-source.wgsl takes them. */
interface Input {
  readonly buffers: CheckedBuffers;
  readonly bindings: Bindings;
  /** The one that they were first used on. They are lost with it. */
  device: GPUDevice | undefined;
}

/** The values of the shader's `MotionLayout`. */
function layoutOf({ position, velocity, yaw }: CheckedBuffers): Record<string, number> {
  return {
    positionStride: position?.stride ?? 0,
    positionOffset: position?.offset ?? 0,
    positionHasY: Number(position?.width === 3),
    velocityStride: velocity.stride,
    velocityOffset: velocity.offset,
    velocityHasY: Number(velocity.width === 3),
    yawStride: yaw?.stride ?? 0,
    yawOffset: yaw?.offset ?? 0,
  };
}

/**
 * The GPU's side of a motion source. It runs once in each update and takes no fixed steps, since the user's shader keeps
 * time with the frames: a character is drawn exactly where that shader has put it, at any frame rate.
 */
export class SourceSystem implements SimulationSystem {
  readonly kernels: KernelSet<'readSource' | 'followSource'>;
  readonly avoidsWalls = false;
  private input: Input | undefined = undefined;

  /** @param hasGaits Whether the crowd has a `locomotion` node. */
  constructor(hasGaits: boolean) {
    this.kernels = new KernelSet(() => ({
      readSource: [systemPrelude(), motionSource],
      followSource: [steeringPrelude(hasGaits), followSource],
    }));
  }

  setBuffers(buffers: CheckedBuffers | undefined): void {
    if (!buffers) return void (this.input = undefined);
    // Every binding needs some buffer.
    const { velocity, position = velocity, yaw = velocity } = buffers;
    const bindings = {
      positionWords: position.binding,
      velocityWords: velocity.binding,
      yawWords: yaw.binding,
    };
    this.input = { buffers, bindings, device: undefined };
  }

  /** Undefined if there are none, or they belong to another device. */
  buffersOn(device: GPUDevice): CheckedBuffers | undefined {
    return (this.input?.device ?? device) === device ? this.input?.buffers : undefined;
  }

  build({ context, store }: CrowdGpu, systemBindings: Bindings): SystemPasses {
    const { readSource: readKernel, followSource: followKernel } = this.kernels.on(context);
    const motionLayout = context.uniforms.create(motionSource, 'MotionLayout');
    const own = { ...systemBindings, motionLayout };
    const dispatch = (commands: Commands, kernel: Kernel, bindings: Bindings): void => {
      for (const page of store.pages)
        commands.dispatch('simulate', kernel, page.rowCount, page.bindings, bindings);
    };
    const read: Pass = {
      name: 'motion source',
      after: [],
      encode: (commands) => {
        const { input } = this;
        if (!input || (input.device ??= context.device) !== context.device) return;
        motionLayout.set(layoutOf(input.buffers));
        commands.isolate(() => dispatch(commands, readKernel, joinBindings(own, input.bindings)));
      },
    };
    const follow: Pass = {
      name: 'follow source',
      after: [read],
      encode: (commands) => dispatch(commands, followKernel, own),
    };
    return { update: [follow], destroy: () => motionLayout.destroy() };
  }
}
