import copyGaits from '../../shaders/locomotion/copy-gaits.wgsl?raw';
import gaitRow from '../../shaders/locomotion/gait-row.wgsl?raw';
import type { CharacterPage, StateTable } from '../gpu/buffers/character-store.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { characterPrelude } from '../gpu/shader-library.js';
import {
  simulatedTransformWgsl,
  type TransformStep,
  type WorldTransforms,
} from '../gpu/simulate/world-transforms.js';
import { GaitKernel } from '../locomotion/gait-kernel.js';
import { GAIT_ROW, STRIDE_MASK } from '../locomotion/gait-row.js';
import { wgslConstants } from '../wgsl/constants.js';
import type { GaitMirror } from './gait-mirror.js';

/** The GPU's side of the gait rows that a simulation steps. It runs shaders/locomotion/copy-gaits.wgsl before each pose. */
export class SimulatedGaits implements TransformStep {
  readonly table: StateTable;
  /** What step-gait.wgsl needs besides the tables of a character page. */
  readonly bindings: Bindings;

  constructor(
    { store }: CrowdGpu,
    { steps }: WorldTransforms,
    private readonly mirror: GaitMirror,
    private readonly kernel: Kernel,
  ) {
    this.table = store.addState({ label: 'simulated gaits', binding: 'simulatedGaits' }, GAIT_ROW.words * 4);
    store.addUploaded({ label: 'playing nodes', binding: 'playingNodes' }, mirror.playingNodes);
    this.bindings = (steps.find((step) => step instanceof GaitKernel) as GaitKernel).tables;
    steps.unshift(this);
  }

  /** The parts of the kernel that the constructor takes. */
  static source(): string[] {
    return [characterPrelude(), wgslConstants({ STRIDE_MASK }), simulatedTransformWgsl(), gaitRow, copyGaits];
  }

  upload(): void {
    this.mirror.packPlayingNodes();
  }

  encode(commands: Commands, { rowCount }: CharacterPage, bindings: Bindings): void {
    commands.dispatch('locomotion', this.kernel, rowCount, bindings);
  }
}
