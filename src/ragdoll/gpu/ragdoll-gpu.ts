import type { CharacterPage } from '../../gpu/buffers/character-store.js';
import type { CrowdGpu } from '../../gpu/crowd-gpu.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Pass } from '../../gpu/passes/pass.js';
import type { PoseTarget } from '../../gpu/pose/pose-target.js';
import type { GpuStack } from '../../gpu/stack/gpu-stack.js';
import { compileStack, type StackInsert, type StackKernels } from '../../gpu/stack/stack-kernels.js';
import { NO_JOINT } from '../../modifiers/stack/pack-values.js';
import type { Stack } from '../../modifiers/stack/stack.js';
import type { Dolls } from '../dolls.js';
import type { Solver } from '../solver/solver.js';
import { packJoints, type JointData } from './joint-data.js';
import {
  compileInStackKernels,
  compileRagdollKernels,
  type InStackKernels,
  type RagdollKernels,
} from './kernels.js';
import { Overlay } from './overlay.js';
import { RagdollBuffers } from './ragdoll-buffers.js';
import { RagdollSimulation } from './ragdoll-simulation.js';

interface Parts {
  readonly kernels: RagdollKernels;
  /** Undefined unless some modifier comes after the ragdoll. */
  readonly inStackKernels: InStackKernels | undefined;
  /** Undefined in a crowd with no other modifier. */
  readonly stack: StackKernels | undefined;
  /** How many of the stack's modifiers come before the ragdoll. */
  readonly position: number;
  readonly solver: Solver;
  readonly joints: JointData;
}

/** A crowd's ragdolls on one device. It takes the place of the modifier stack in a pose, and runs that stack, if there is one. */
export class RagdollGpu implements GpuStack {
  readonly simulation: RagdollSimulation;
  private readonly buffers: RagdollBuffers;
  private readonly overlay: Overlay;

  private constructor(
    gpu: CrowdGpu,
    private readonly dolls: Dolls,
    private readonly parts: Parts,
  ) {
    this.buffers = new RagdollBuffers(gpu.context, dolls, parts.joints);
    this.overlay = new Overlay(gpu.context.memory, dolls, this.buffers.bindings);
    this.simulation = new RagdollSimulation(gpu, dolls, this.buffers, parts.kernels, parts.solver);
  }

  static async create(
    gpu: CrowdGpu,
    dolls: Dolls,
    stack: Stack | undefined,
    position: number,
  ): Promise<RagdollGpu> {
    const { context } = gpu;
    const { setup } = dolls;
    const followingStack = stack && position < stack.entries.length ? stack : undefined;
    const [kernels, inStackKernels, stackKernels, solver] = await Promise.all([
      compileRagdollKernels(context, setup),
      followingStack && compileInStackKernels(context, setup, followingStack.sharedData()),
      stack && compileStack(gpu, stack, followingStack !== undefined),
      setup.physics.createGpu(context),
    ]);
    const joints = packJoints(setup, gpu.data.layout, followingStack?.live.code ?? (() => NO_JOINT));
    return new RagdollGpu(gpu, dolls, {
      kernels,
      inStackKernels,
      stack: stackKernels,
      position,
      solver,
      joints,
    });
  }

  get leaderPoses(): readonly Pass[] {
    return this.parts.stack?.leaderPoses ?? [];
  }

  upload(): void {
    this.parts.stack?.upload();
    this.buffers.upload();
  }

  encodeAfterUpload(commands: Commands): void {
    this.simulation.moveCharacters(commands);
  }

  fetchPositions(): Promise<void> {
    return this.simulation.fetchReports();
  }

  encodeRootModifiers(commands: Commands, page: CharacterPage, shared: Bindings): void {
    const { stack, kernels } = this.parts;
    stack?.encodeRootModifiers(commands, page, shared);
    const { end } = this.dolls.poses;
    commands.dispatch('ragdoll pose', kernels.undoRootModifiers, end, shared, this.buffers.bindings);
  }

  encode(commands: Commands, target: PoseTarget): void {
    const { stack, inStackKernels } = this.parts;
    if (target !== this.simulation.captures.animated.target) this.overlay.prepare(target);
    stack?.encode(commands, target, inStackKernels && this.insertFor(commands, target, inStackKernels));
  }

  encodeAfterPose(commands: Commands, target: PoseTarget): void {
    for (const { palettePage, bindings } of target.batches)
      if (palettePage.slotCount > 0)
        this.overlay.dispatch(commands, this.parts.kernels.overPalette, target, bindings);
  }

  releaseScratch(target: PoseTarget): void {
    this.parts.stack?.releaseScratch(target);
    this.overlay.release(target);
  }

  shrink(target: PoseTarget): void {
    this.parts.stack?.shrink(target);
  }

  destroy(): void {
    for (const part of [this.simulation, this.overlay, this.buffers, this.parts.stack]) part?.destroy();
  }

  private insertFor(commands: Commands, target: PoseTarget, kernels: InStackKernels): StackInsert {
    const { animated, shown } = this.simulation.captures;
    return {
      position: this.parts.position,
      // The later modifiers will work on the ragdoll's pose, so a capture must not hold their work already.
      endsStack: target === animated.target || target === shown.target,
      encode: (bindings) => this.overlay.dispatch(commands, kernels.inStack, target, bindings),
      cleanUp: (bindings) => this.overlay.dispatch(commands, kernels.cleanStack, target, bindings),
    };
  }
}
