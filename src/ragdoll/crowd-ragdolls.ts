import { writeStackSections } from '../bake/rig/stack-sections.js';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { Crowd } from '../crowd/crowd.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { GpuStack, StackData } from '../gpu/stack/gpu-stack.js';
import { describeStack } from '../gpu/stack/stack-kernels.js';
import type { Modifier } from '../modifiers/stack/define-modifier.js';
import type { Stack } from '../modifiers/stack/stack.js';
import { Simulation } from '../simulation/simulation.js';
import type { SharedSystem } from '../simulation/system.js';
import { Dolls } from './dolls.js';
import { RagdollGpu } from './gpu/ragdoll-gpu.js';
import { Reactions } from './reactions/reactions.js';
import { Ragdolls } from './ragdolls.js';
import type { RagdollOptions } from './ragdoll.js';
import { setUpRagdolls } from './setup.js';
import { ragdollSpan } from './span.js';
import { orderStack, type StackOrder } from './stack-order.js';

const NO_STACK: Omit<StackData, 'createGpu'> = {
  joints: new Set(),
  widestRowBytes: 0,
  scratchBytesPerSlot: 0,
  boundsMargin: 0,
  rootReach: 0,
  writeStackSections,
};

/** Joins a crowd's ragdolls to its pose and to the engine's simulate step, in the order of a frame. */
export class CrowdRagdolls implements SharedSystem {
  readonly dolls: Dolls;
  readonly reactions: Reactions;
  readonly handle: Ragdolls;
  readonly order: StackOrder;
  /** The crowd's time before the present update. */
  private updateStart = 0;
  private span: number | undefined = undefined;

  constructor(
    private readonly crowd: Crowd,
    options: RagdollOptions,
    modifiers: readonly Modifier[],
  ) {
    this.dolls = new Dolls(crowd, setUpRagdolls(crowd.character, options));
    this.reactions = new Reactions(this.dolls);
    this.handle = new Ragdolls(this.dolls, this.reactions);
    this.order = orderStack(modifiers);
  }

  /**
   * What the crowd's GPU side needs of its modifiers, the ragdoll among them.
   *
   * @param stack Of `order.modifiers`, if there are any.
   */
  describe(stack: Stack | undefined): StackData {
    const createGpu = (gpu: CrowdGpu): Promise<GpuStack> => {
      Simulation.of(this.crowd.engine).sharedSystems.add(this);
      return RagdollGpu.create(gpu, this.dolls, stack, this.order.position);
    };
    const data = stack ? describeStack(stack, createGpu) : { ...NO_STACK, createGpu };
    const fallenMargin = (): number => this.fallenMargin;
    return {
      ...data,
      get boundsMargin() {
        return data.boundsMargin + fallenMargin();
      },
      get rootReach() {
        return data.rootReach;
      },
    };
  }

  /** Starts the ragdolls that were asked for since the last update, from their poses at that time. */
  beforeAdvance(): void {
    const { crowd } = this;
    if (crowd.poser.isDestroyed) return void Simulation.of(crowd.engine).sharedSystems.delete(this);
    this.updateStart = crowd.time;
    this.dolls.getUps.update();
    this.gpu?.simulation.beginStarting(0);
  }

  callListeners(): ListenerFailure | undefined {
    const { getUps, events } = this.dolls;
    if (!this.crowd.poser.isDestroyed) getUps.update();
    const failure = events.callListeners();
    if (!this.crowd.poser.isDestroyed) getUps.beginThoseAtRest();
    return failure;
  }

  prepare(): boolean {
    if (this.crowd.poser.isDestroyed) return false;
    this.dolls.written.update();
    this.reactions.update();
    const simulation = this.gpu?.simulation;
    if (!simulation) return false;
    simulation.followAnimation(this.updateSeconds);
    // These were asked for by listeners, at the end of the update.
    simulation.beginStarting(this.updateSeconds);
    return simulation.hasWork();
  }

  encode(commands: Commands): void {
    this.gpu?.simulation.encode(commands, this.updateSeconds);
  }

  async sync(): Promise<void> {
    await this.gpu?.simulation.fetchAll();
  }

  /** Model space: how much larger the crowd's bounds must be for its fallen characters. */
  private get fallenMargin(): number {
    const { gpu, data } = this.crowd.poser;
    if (!gpu || this.dolls.transforms.fallen.count === 0) return 0;
    this.span ??= ragdollSpan(this.dolls.setup, data.shape.skinRadii);
    return Math.max(this.span - gpu.rig.boundsRadius, 0);
  }

  /** A listener may have restored an earlier time. */
  private get updateSeconds(): number {
    return Math.max(this.crowd.time - this.updateStart, 0);
  }

  private get gpu(): RagdollGpu | undefined {
    return this.crowd.poser.gpu?.stack as RagdollGpu | undefined;
  }
}
