// What a feature implements in order to move characters on the GPU, and the starts of its kernels.
import cells from '../../shaders/common/cells.wgsl?raw';
import eachSimulated from '../../shaders/simulate/each-simulated.wgsl?raw';
import step from '../../shaders/simulate/step.wgsl?raw';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Pass } from '../gpu/passes/pass.js';
import { characterPrelude } from '../gpu/shader-library.js';
import { NO_YAW } from '../gpu/simulate/layout.js';
import { simulatedTransformWgsl } from '../gpu/simulate/world-transforms.js';
import { wgslConstants } from '../wgsl/constants.js';

export const STEP_SECONDS = 1 / 60;

/** A system's work on one device. */
export interface SystemPasses {
  /** These run in each fixed step. */
  readonly step?: readonly Pass[];
  /** These run once in each update, after its fixed steps. They suit whatever must keep time with the frames. */
  readonly update?: readonly Pass[];
  destroy?(): void;
}

/** Something that moves characters on the GPU. */
export interface SimulationSystem {
  /**
   * Compiles its kernels and adds its tables to the crowd's store. It is called again after a lost device.
   *
   * @param bindings With those of a character page, all that the preludes declare.
   */
  build(gpu: CrowdGpu, bindings: Bindings): Promise<SystemPasses>;
  /** Called when a `reportEvent` of any of the crowd's systems has reached the CPU. */
  onEvent?(id: number, kind: number): void;
}

/** The start of a system's kernel. See shaders/simulate/each-simulated.wgsl. One storage buffer. */
export function systemPrelude(): string {
  const constants = wgslConstants({ NO_YAW });
  return [characterPrelude(), cells, constants, simulatedTransformWgsl(), eachSimulated].join('\n');
}

/** The start of a kernel that takes a fixed step. See shaders/simulate/step.wgsl. Two storage buffers. */
export function stepPrelude(): string {
  return [systemPrelude(), step].join('\n');
}
