import transform from '../../shaders/common/transform.wgsl?raw';
import driveEntries from '../../shaders/locomotion/drive-entries.wgsl?raw';
import gaitBlend from '../../shaders/locomotion/gait-blend.wgsl?raw';
import gaitRow from '../../shaders/locomotion/gait-row.wgsl?raw';
import { MAX_TURN_RATE } from '../control/movement/motion-input.js';
import type { CharacterPage } from '../gpu/buffers/character-store.js';
import { GrowingBuffer } from '../gpu/buffers/growing-buffer.js';
import type { UploadedTable } from '../gpu/buffers/uploaded-table.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { Bindings } from '../gpu/passes/bindings.js';
import type { Commands } from '../gpu/passes/commands.js';
import type { Kernel } from '../gpu/passes/kernel.js';
import { characterPrelude } from '../gpu/shader-library.js';
import { WorldTransforms, type TransformStep } from '../gpu/simulate/world-transforms.js';
import { wgslConstants } from '../wgsl/constants.js';
import { MAX_LEAN } from './drive-entries.js';
import type { Gait } from './gait.js';
import { GAP_BLEND_WIDTH, MIN_SHARE, NARROW_GAP_BLEND_WIDTH } from './gait-blend.js';
import { CLIP_SET_SHIFT, STRIDE_MASK } from './gait-row.js';
import type { GaitState } from './gait-state.js';

/** The layout is in shaders/locomotion/gait-blend.wgsl. */
function packTables({ tables, nodeCount }: GaitState): Float32Array<ArrayBuffer> {
  const vectors: number[][] = [[nodeCount, tables[0].hipHeight, 0, 0], ...tables.map(() => [])];
  const addGaits = (gaits: readonly Gait[], joinsNext = false, swingCosine = 1): number[] => {
    const first = vectors.length;
    for (const { speed, frequency, cycles, offset, instance } of gaits)
      vectors.push([speed, frequency, cycles, offset], [instance.clipId, Number(joinsNext), swingCosine, 0]);
    return [first, gaits.length];
  };
  tables.forEach((table, index) => {
    const { rays, turns, lean, forwardX, forwardZ, turnRate, standingTurnRate } = table;
    const packed = [
      ...turns.map((gaits) => [0, 0, ...addGaits(gaits)]),
      ...rays.map((ray) => [ray.x, ray.z, ...addGaits(ray.gaits, ray.joinsNext, ray.swingCosine)]),
    ];
    vectors[1 + index] = [vectors.length, rays.length, lean, vectors.length + packed.length];
    const turnRates = [turnRate, standingTurnRate].map((rate) => Math.min(rate, MAX_TURN_RATE));
    const slowestTurn = Math.min(table.slowestTurn, MAX_TURN_RATE);
    vectors.push(
      ...packed,
      [forwardX, forwardZ, ...turnRates],
      [table.halfLife, table.turnRadius, table.slowestSpeed, slowestTurn],
    );
  });
  return Float32Array.from(vectors.flat());
}

/** Declares `GaitRow` and `solveGaits`, which reads `GaitKernel.tables`. */
export function gaitBlendWgsl(): string {
  const constants = wgslConstants({
    CLIP_SET_SHIFT,
    STRIDE_MASK,

    GAP_BLEND_WIDTH,
    NARROW_GAP_BLEND_WIDTH,
    MIN_SHARE,
  });
  return [constants, gaitRow, gaitBlend].join('\n');
}

/** Runs shaders/locomotion/drive-entries.wgsl for every character, after its world transform and before the root modifiers. */
export class GaitKernel implements TransformStep {
  readonly tables: { readonly gaitTables: GrowingBuffer };
  readonly rows: UploadedTable;
  private version = -1;

  private constructor(
    private readonly gpu: CrowdGpu,
    private readonly state: GaitState,
    private readonly kernel: Kernel,
  ) {
    this.tables = { gaitTables: new GrowingBuffer(gpu.context.memory, 'gait tables') };
    this.rows = gpu.store.addUploaded({ label: 'gait rows', binding: 'gaitRows' }, state.rows);
    gpu.dependants.push(this.tables.gaitTables);
  }

  static async create(gpu: CrowdGpu, state: GaitState): Promise<GaitKernel> {
    const source = [
      characterPrelude(),
      wgslConstants({ MAX_LEAN }),
      transform,
      gaitBlendWgsl(),
      driveEntries,
    ];
    const [kernel, transforms] = await Promise.all([
      gpu.context.kernel('locomotion', source.join('\n')),
      WorldTransforms.enable(gpu),
    ]);
    const created = new GaitKernel(gpu, state, kernel);
    transforms.steps.push(created);
    return created;
  }

  upload(): void {
    const { gaitTables } = this.tables;
    if (this.version === this.state.version) return;
    const packed = packTables(this.state);
    gaitTables.reserve(packed.byteLength);
    this.gpu.context.memory.write(gaitTables.buffer, 0, packed);
    this.version = this.state.version;
  }

  encode(commands: Commands, { rowCount }: CharacterPage, bindings: Bindings): void {
    commands.dispatch('locomotion', this.kernel, rowCount, bindings, this.tables);
  }
}
