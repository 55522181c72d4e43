import playingNodes from '../../shaders/locomotion/playing-nodes.wgsl?raw';
import setClipSets from '../../shaders/locomotion/set-clip-sets.wgsl?raw';
import type { CharacterPage } from '../gpu/buffers/character-store.js';
import type { UniformBlock } from '../gpu/buffers/uniform-block.js';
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
import { gaitBlendWgsl, GaitKernel } from '../locomotion/gait-kernel.js';
import { wgslConstants } from '../wgsl/constants.js';
import { PLAYING, type GaitMirror } from './gait-mirror.js';
import { sendRows } from './send-rows.js';

/** Declares `gaitRows`, `playingNodesOfRow` and all of `gaitBlendWgsl`. Three storage buffers. */
export function playingNodesWgsl(): string {
  return [gaitBlendWgsl(), wgslConstants(PLAYING, 'PLAYING_'), playingNodes].join('\n');
}

/** The GPU's side of the gait rows that a simulation steps. They are stepped in the table that poses read. */
export class SimulatedGaits implements TransformStep {
  readonly table: GaitKernel['rows'];
  /** What playing-nodes.wgsl needs besides the tables of a character page. */
  readonly bindings: Bindings;
  private readonly playingLayout: UniformBlock;

  constructor(
    private readonly gpu: CrowdGpu,
    { steps }: WorldTransforms,
    private readonly mirror: GaitMirror,
    private readonly kernel: Kernel,
  ) {
    const { rows, tables } = steps.find((step) => step instanceof GaitKernel) as GaitKernel;
    this.table = rows;
    this.playingLayout = gpu.context.uniforms.create(playingNodes, 'PlayingLayout');
    this.bindings = { ...tables, playingLayout: this.playingLayout };
    gpu.store.addUploaded({ label: 'playing nodes', binding: 'playingNodes' }, mirror.playingNodes);
    gpu.dependants.push(this.playingLayout);
    steps.unshift(this);
  }

  /** The parts of the kernel that the constructor takes. */
  static source(): string[] {
    return [characterPrelude(), simulatedTransformWgsl(), playingNodesWgsl(), setClipSets];
  }

  /** It runs before the store's upload, which might copy the whole table, and leaves that upload no changes to send. */
  upload(): void {
    const { mirror } = this;
    mirror.packPlayingNodes();
    this.playingLayout.set({ stride: mirror.playingNodes.stride });
    if (mirror.count > 0) sendRows(this.gpu.context, mirror.rowsToSend(), this.table);
  }

  encode(commands: Commands, { rowCount }: CharacterPage, bindings: Bindings): void {
    if (this.mirror.hasClipSets)
      commands.dispatch('locomotion', this.kernel, rowCount, bindings, this.bindings);
  }
}
