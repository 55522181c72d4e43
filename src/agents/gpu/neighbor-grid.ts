import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import { BODY_BYTES, checkMemberCount, FIXED_PER_METRE, MAX_GROUPS, MAX_MEMBERS } from '../layout.js';
import type { GroupGpu } from './group-gpu.js';
import { GRID_WGSL, SCAN_WIDTH, type AgentKernelName } from './kernels.js';

/** The bodies in a full cell, for members of one size: seven floors of a packed crowd. With mixed sizes it is more. */
const FULL_CELL = 32;
const MAX_FULL_CELL = 1024;
/** Metres. Cells need a size even if nobody has a body. */
const MIN_GRID_RADIUS = 0.01;
const MIN_CELLS = 1024;

/** Sorts the members of a space by cell, with a counting sort. In: their transforms. Out: `bodies`, `cells` and `places`. */
export class NeighborGrid {
  readonly bindings: Bindings;
  /** No fewer than the bodies. */
  slotCount = 0;
  private cellCount = 0;
  private readonly grid: UniformBlock;
  private readonly buffers: Record<'cells' | 'cellSums' | 'places' | 'bodies', GrowingBuffer>;
  /** By group: its first word in `places`. */
  private readonly firstPlaces = new Uint32Array(MAX_GROUPS);

  constructor(
    private readonly context: GpuContext,
    private readonly kernels: Kernels<AgentKernelName>,
  ) {
    const create = (label: string): GrowingBuffer => new GrowingBuffer(context.memory, `agent ${label}`);
    this.grid = context.uniforms.create(GRID_WGSL, 'Grid');
    this.buffers = {
      cells: create('cells'),
      cellSums: create('cell sums'),
      places: create('places'),
      bodies: create('bodies'),
    };
    this.bindings = { grid: this.grid, ...this.buffers };
  }

  /** Call once in an update, before its first `encodeSort`. */
  resize(groups: readonly GroupGpu[]): void {
    const { cells, cellSums, places, bodies } = this.buffers;
    checkMemberCount(
      'update',
      groups.reduce((sum, { slotCount }) => sum + slotCount, 0),
    );
    const oldPlaces = places.buffer;
    let hasMoved = false;
    this.slotCount = 0;
    for (const group of groups) {
      const { members, uniform, slotCount } = group;
      const firstPlace = (group.firstPlace = MAX_GROUPS + this.slotCount);
      hasMoved ||= this.firstPlaces[members.index] !== firstPlace;
      this.firstPlaces[members.index] = firstPlace;
      uniform.set({ firstPlace });
      this.slotCount += slotCount;
    }
    const capacity = grownCapacity(bodies.buffer.size / BODY_BYTES, this.slotCount, MAX_MEMBERS);
    bodies.reserve(capacity * BODY_BYTES);
    places.reserve((MAX_GROUPS + capacity) * 4);
    if (hasMoved || places.buffer !== oldPlaces)
      this.context.memory.write(places.buffer, 0, this.firstPlaces);

    const cellCount = (this.cellCount = 2 ** Math.ceil(Math.log2(Math.max(this.slotCount, MIN_CELLS))));
    cells.reserve((cellCount + 4) * 4);
    cellSums.reserve(((2 * cellCount) / SCAN_WIDTH) * 4);
    const maxRadius = Math.max(MIN_GRID_RADIUS, ...groups.map(({ members }) => members.maxRadius));
    const minRadius = Math.min(maxRadius, ...groups.map(({ members }) => members.minRadius));
    const cellSize = 2 * (minRadius + maxRadius);
    this.grid.set({
      scale: 1 / (cellSize * FIXED_PER_METRE),
      cellCount,
      stride: Math.sqrt(cellCount) | 1,
      cellSize,
      maxRadius,
      fullCell: Math.min(Math.round(FULL_CELL * (cellSize / (4 * minRadius)) ** 2), MAX_FULL_CELL),
    });
  }

  encodeSort(commands: Commands, groups: readonly GroupGpu[]): void {
    const { kernels, bindings, buffers } = this;
    const chunkCount = this.cellCount / SCAN_WIDTH;
    commands.encoder.clearBuffer(buffers.cells.buffer, 0, this.cellCount * 4);
    commands.encoder.clearBuffer(buffers.cellSums.buffer);
    for (const group of groups) group.dispatch(commands, 'count');
    commands.dispatch('agents', kernels.scanSums, chunkCount, bindings);
    commands.dispatch('agents', kernels.scanStarts, chunkCount, bindings);
    for (const group of groups) group.dispatch(commands, 'place');
  }

  destroy(): void {
    for (const part of [this.grid, ...Object.values(this.buffers)]) part.destroy();
  }
}
