import type { CrowdGpu } from '../../gpu/crowd-gpu.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { KernelSet } from '../../simulation/kernel-set.js';
import type { SimulationSystem } from '../../simulation/system.js';
import type { Members } from '../members.js';
import { GroupGpu } from './group-gpu.js';

/** Joins a crowd's agents to the simulation, on whichever device the crowd has. */
export class GroupSystem implements SimulationSystem {
  readonly kernels: KernelSet;
  readonly avoidsWalls = true;
  private built: GroupGpu | undefined = undefined;

  constructor(private readonly members: Members) {
    this.kernels = members.space.kernels;
  }

  /** Undefined unless the crowd has characters, and its tables on the GPU are up to date. */
  get uploaded(): GroupGpu | undefined {
    const { built } = this;
    return built && !built.isDestroyed && built.gpu.isUploaded ? built : undefined;
  }

  build(gpu: CrowdGpu, bindings: Bindings): GroupGpu {
    return (this.built = new GroupGpu(this.members, gpu, bindings));
  }
}
