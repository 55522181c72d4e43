// What a feature implements in order to move characters on the GPU, and the starts of its kernels.
import cells from '../../shaders/common/cells.wgsl?raw';
import eachSimulated from '../../shaders/simulate/each-simulated.wgsl?raw';
import step from '../../shaders/simulate/step.wgsl?raw';
import type { ListenerFailure } from '../control/events/listeners.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Pass } from '../gpu/passes/pass.js';
import { characterPrelude } from '../gpu/shader-library.js';
import { NO_YAW } from '../gpu/simulate/layout.js';
import { simulatedTransformWgsl } from '../gpu/simulate/world-transforms.js';
import { wgslConstants } from '../wgsl/constants.js';
import type { KernelSet } from './kernel-set.js';

export const STEP_SECONDS = 1 / 60;

/** A system's work on one device. */
export interface SystemPasses {
  /** These run in each fixed step. */
  readonly step?: readonly Pass[];
  /** These run once in each update, after its fixed steps. They suit whatever must keep time with the frames. */
  readonly update?: readonly Pass[];
  destroy?(): void;
}

/** Something that moves one crowd's characters on the GPU. */
export interface SimulationSystem {
  readonly kernels: KernelSet;
  /**
   * True if a straight line is no guess at where its characters go. They then halt when they are handed back, and the
   * mirror carries them forward only briefly, as it must when steps are dropped or the device is lost.
   */
  readonly avoidsWalls: boolean;
  /**
   * Adds its tables to the crowd's store. It is called once its kernels are compiled, and again after a lost device.
   *
   * @param bindings With those of a character page, all that the preludes declare.
   */
  build(gpu: CrowdGpu, bindings: Bindings): SystemPasses;
}

/** Work that does not run for each character of one crowd: agents, which span crowds, and ragdolls, which are pooled. */
export interface SharedSystem {
  /** Called in each update, before any crowd's time moves. */
  beforeAdvance?(): void;
  /** Calls the game's listeners for the events that have come back. Returns a listener's first error. */
  callListeners(): ListenerFailure | undefined;
  /** Called in each update, before the crowds upload. Returns whether there is anything to simulate. */
  prepare(): boolean;
  /** Records its fixed steps. They run before the crowds' own systems. */
  encode(commands: Commands, stepCount: number): void;
  /** Resolves once its work on the CPU is done, and all its events have come back. */
  sync(): Promise<void>;
}

/** The start of a system's kernel. See shaders/simulate/each-simulated.wgsl. One storage buffer. */
export function systemPrelude(): string {
  const constants = wgslConstants({ NO_YAW });
  return [characterPrelude(), cells, constants, simulatedTransformWgsl(), eachSimulated].join('\n');
}

/** The start of a kernel that takes a fixed step. See shaders/simulate/step.wgsl. One storage buffer. */
export function stepPrelude(): string {
  return [systemPrelude(), step].join('\n');
}
