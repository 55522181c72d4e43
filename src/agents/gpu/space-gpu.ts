import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import { FailureGuard } from '../../gpu/passes/failure-guard.js';
import { EventList, type SimulationEvent } from '../../simulation/event-list.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import { EnemyGpu } from '../queries/enemy-gpu.js';
import { DueList } from '../routes/due-list.js';
import type { Space } from '../space.js';
import type { GroupGpu } from './group-gpu.js';
import type { AgentKernelName } from './kernels.js';
import { NeighborGrid } from './neighbor-grid.js';

/** What a space's crowds share on one device, and the kernels of a step in their order. */
export class SpaceGpu {
  readonly events: EventList;
  readonly bindings: Bindings;
  private readonly guard: FailureGuard;
  private readonly dueList: DueList | undefined;
  private readonly grid: NeighborGrid;
  private readonly enemies: EnemyGpu;
  private readonly kernels: Kernels<AgentKernelName>;

  /** The space's kernels must be compiled. */
  constructor(
    private readonly space: Space,
    readonly context: GpuContext,
    receive: (event: SimulationEvent) => void,
  ) {
    this.kernels = space.kernels.on(context);
    this.guard = new FailureGuard(context.memory, 'agents');
    this.grid = new NeighborGrid(context, this.kernels);
    this.enemies = new EnemyGpu(space.enemies, context, this.kernels, this.grid.bindings);
    this.events = new EventList(context, receive);
    const surface = space.surface && { surface: space.surface.bindingOn(context) };
    this.dueList = space.routes && new DueList(context);
    const routes = space.routes && { routes: space.routes.bindingOn(context), ...this.dueList?.bindings };
    this.bindings = { ...this.grid.bindings, ...surface, ...routes, eventList: this.events };
  }

  encodeSteps(commands: Commands, stepCount: number): void {
    const { grid } = this;
    const groups = this.uploadedGroups();
    if (groups.length === 0 || this.guard.isOutOfMemory || !this.guard.run('grid', () => grid.resize(groups)))
      return;
    this.encodeRelocation(commands, groups);
    for (const group of groups) group.encodePushes(commands);
    if (!this.guard.run('enemies', () => this.enemies.beginUpdate(groups, stepCount))) return;
    for (let step = 0; step < stepCount; step++) {
      grid.encodeSort(commands, groups);
      this.enemies.tracker?.encodeStep(commands, groups, step, stepCount);
      for (const group of groups) group.encodeIntent(commands, this.dueList);
      commands.dispatch('agents', this.kernels.avoid, grid.slotCount, this.bindings);
      for (const group of groups) group.dispatch(commands, 'move');
    }
    this.encodeReport(commands);
  }

  /** Sends the CPU the events that it has not had, or as many as fit one report. */
  encodeReport(commands: Commands): void {
    this.events.report(commands, () => {
      for (const group of this.uploadedGroups()) group.dispatch(commands, 'report');
      this.enemies.tracker?.encodeReport(commands, this.uploadedGroups());
    });
  }

  /** See `EnemyReader.encode`. */
  encodeEnemyRead(
    commands: Commands,
    own: GroupGpu,
    slots: Uint32Array,
    range: number,
  ): Promise<ArrayBuffer> {
    const groups = this.uploadedGroups();
    this.grid.resize(groups);
    return this.enemies.reader.encode(commands, groups, own, slots, range);
  }

  destroy(): void {
    this.enemies.destroy();
    this.grid.destroy();
    this.dueList?.destroy();
    this.events.destroy();
  }

  private encodeRelocation(commands: Commands, groups: readonly GroupGpu[]): void {
    const { surface } = this.space;
    if (!surface) return;
    surface.upload(this.context);
    this.space.routes?.upload(this.context);
    for (const group of groups) group.encodeRelocation(commands, surface.revision);
    commands.afterSubmit.push(() => surface.rebuildTiles());
  }

  private uploadedGroups(): GroupGpu[] {
    return [...this.space.groups.values()].flatMap(({ system }) => system.uploaded ?? []);
  }
}
