import type { StateTable } from '../../gpu/buffers/character-store.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { UploadedTable } from '../../gpu/buffers/uploaded-table.js';
import type { CrowdGpu } from '../../gpu/crowd-gpu.js';
import { joinBindings, type Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Pass } from '../../gpu/passes/pass.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import type { SystemPasses } from '../../simulation/system.js';
import { STATE_BYTES } from '../layout.js';
import type { Members } from '../members.js';
import type { DueList } from '../routes/due-list.js';
import { RELOCATE_ALL } from '../surface/relocations.js';
import { GROUP_WGSL, type AgentKernelName } from './kernels.js';

/** One crowd's agent tables on one device. `SpaceGpu` says which kernels run on them in a step. */
export class GroupGpu implements SystemPasses {
  readonly update: readonly Pass[];
  /** The shaders' `Group`. */
  readonly uniform: UniformBlock;
  /** Empty unless the space has an `EnemyTracker`. */
  readonly enemyStates: StateTable;
  /** Where its members start in `places`. */
  firstPlace = 0;
  isDestroyed = false;
  private readonly tables: readonly (UploadedTable | StateTable)[];
  private readonly pushes: GrowingBuffer;
  private readonly relocations: GrowingBuffer;
  private readonly kernels: Kernels<AgentKernelName>;
  private readonly bindings: Bindings;
  /** The revision of the surface that its agents' polygons belong to. */
  private surfaceRevision = -1;

  constructor(
    readonly members: Members,
    readonly gpu: CrowdGpu,
    systemBindings: Bindings,
  ) {
    const { context, store, data } = gpu;
    this.kernels = members.space.kernels.on(context);
    this.enemyStates = store.addState({ label: 'enemy states', binding: 'enemyStates' }, 0);
    this.tables = [
      this.enemyStates,
      store.addUploaded({ label: 'agents', binding: 'agents' }, members.table.rows),
      store.addState({ label: 'agent states', binding: 'agentStates' }, STATE_BYTES),
    ];
    this.uniform = context.uniforms.create(GROUP_WGSL, 'Group').set({ index: members.index });
    this.pushes = new GrowingBuffer(context.memory, 'pushes');
    this.relocations = new GrowingBuffer(context.memory, 'relocations');
    const shared = members.space.gpuOn(context).bindings;
    this.bindings = {
      ...systemBindings,
      ...shared,
      group: this.uniform,
      pushes: this.pushes,
      relocations: this.relocations,
    };
    const turn = data.gaits ? 'turnAndStride' : 'turn';
    this.update = [{ name: 'turn agents', after: [], encode: (commands) => this.dispatch(commands, turn) }];
  }

  /** The slots that the kernels cover, free ones included. */
  get slotCount(): number {
    return this.gpu.store.pages.reduce((sum, { rowCount }) => sum + rowCount, 0);
  }

  /** Runs a kernel for each page: with an invocation per slot, or else with `invocations`. */
  dispatch(commands: Commands, name: AgentKernelName, invocations?: number, more?: Bindings): void {
    const own = more ? joinBindings(this.bindings, more) : this.bindings;
    for (const { rowCount, bindings } of this.gpu.store.pages)
      commands.dispatch('agents', this.kernels[name], invocations ?? rowCount, bindings, own);
  }

  /** For a dispatch between updates. Call after the crowd's upload. */
  refreshFrame(): void {
    (this.bindings.frame as UniformBlock).copy(this.gpu.frame);
  }

  /** Runs `intend` for each page, and on a navigation mesh finds the waypoints of the agents that it lists. */
  encodeIntent(commands: Commands, dueList: DueList | undefined): void {
    const { kernels } = this;
    for (const { rowCount, bindings } of this.gpu.store.pages) {
      dueList?.reserve(rowCount);
      commands.dispatch('agents', kernels.intend, rowCount, bindings, this.bindings);
      if (!dueList) continue;
      commands.dispatch('agents', kernels.countDue, 1, dueList.bindings);
      commands.dispatch('agents', kernels.findWaypoints, dueList.workgroups, bindings, this.bindings);
    }
  }

  /** Puts those agents on the navigation mesh that may be off it. */
  encodeRelocation(commands: Commands, surfaceRevision: number): void {
    const { relocations } = this.members;
    if (surfaceRevision !== this.surfaceRevision) relocations.addAll();
    this.surfaceRevision = surfaceRevision;
    if (relocations.isEmpty) return;
    const words = relocations.take();
    this.send(this.relocations, words);
    this.dispatch(commands, 'relocate', words[0] === RELOCATE_ALL ? undefined : words[0]);
  }

  encodePushes(commands: Commands): void {
    const { count } = this.members.pushes;
    if (count === 0) return;
    this.send(this.pushes, this.members.pushes.take());
    this.dispatch(commands, 'push', count);
  }

  destroy(): void {
    this.isDestroyed = true;
    for (const table of this.tables) this.gpu.store.remove(table);
    this.uniform.destroy();
    this.pushes.destroy();
    this.relocations.destroy();
  }

  private send(list: GrowingBuffer, words: Uint32Array<ArrayBuffer>): void {
    list.reserve(grownCapacity(list.buffer.size, words.byteLength));
    this.gpu.context.memory.write(list.buffer, 0, words);
  }
}
