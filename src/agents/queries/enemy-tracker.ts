import liveEnemy from '../../../shaders/agents/queries/live-enemy.wgsl?raw';
import { cached } from '../../common/cached.js';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { GpuContext } from '../../gpu/context.js';
import { joinBindings, type Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import type { GroupGpu } from '../gpu/group-gpu.js';
import { listensForEnemies, type Enemies } from './enemies.js';
import type { EnemyKernelName } from './kernels.js';
import { LookTargets } from './look-targets.js';
import type { Look } from './look.js';
import { MemberTree } from './member-tree.js';

/** The tree is built once in this many steps, and each of those steps searches it for a slice of the members. */
const STEPS_PER_SEARCH = 8;
/** Of the shaders' `EnemyState`. */
const STATE_BYTES = 8;

/** Where a crowd's births are in the GPU's copy. */
interface UploadedRange {
  readonly first: number;
  readonly count: number;
}

/**
 * Keeps each member's enemy up to date on the GPU, for chasing, looking and events. A space has one only while something
 * needs that.
 */
export class EnemyTracker {
  private readonly tree: MemberTree;
  private readonly births: GrowingBuffer;
  private readonly foundEnemies: GrowingBuffer;
  /** For each step of an update. A uniform holds one value in a submission, so the steps cannot share one. */
  private readonly stepBindings: (Bindings & { readonly enemySearch: UniformBlock })[] = [];
  private readonly lookTargets = new Map<Look, LookTargets>();
  /** The groups of this update. */
  private ranges = new Map<GroupGpu, UploadedRange>();
  private endPlace = 0;
  private birth = 0;
  private treeBirth = 0;
  private nextSlice = 0;

  /** @param shared Has `places` and `bodies`. */
  constructor(
    private readonly enemies: Enemies,
    private readonly context: GpuContext,
    private readonly kernels: Kernels<EnemyKernelName>,
    private readonly shared: Bindings,
  ) {
    this.tree = new MemberTree(context, kernels);
    this.births = new GrowingBuffer(context.memory, 'agent births');
    this.foundEnemies = new GrowingBuffer(context.memory, 'found enemies');
    enemies.mustRestart = true;
  }

  /** Call before an update's first step, once the groups have their places. */
  beginUpdate(groups: readonly GroupGpu[]): void {
    const { births, foundEnemies } = this;
    this.birth = this.enemies.births.read();
    this.endPlace = Math.max(...groups.map(({ firstPlace, slotCount }) => firstPlace + slotCount));
    if (this.endPlace * 4 > births.buffer.size) {
      const bytes = grownCapacity(births.buffer.size, this.endPlace * 4);
      births.reserve(bytes);
      foundEnemies.reserve(bytes);
      this.ranges.clear();
    }
    this.ranges = new Map(groups.map((group) => [group, this.uploadBirths(group)]));
    for (const { enemyStates, slotCount } of groups) {
      enemyStates.rowBytes = STATE_BYTES;
      enemyStates.update(slotCount);
    }
  }

  /** Call in each of an update's steps, once the bodies are placed. */
  encodeStep(commands: Commands, groups: readonly GroupGpu[], step: number, stepCount: number): void {
    const { tree, enemies } = this;
    const slice = enemies.mustRestart ? 0 : this.nextSlice;
    const sliceCount = enemies.mustRestart ? 1 : STEPS_PER_SEARCH;
    enemies.mustRestart = false;
    this.nextSlice = (slice + 1) % sliceCount;
    if (slice === 0) {
      tree.build(commands, groups);
      this.treeBirth = this.birth;
    }
    const firstPoint = Math.floor((tree.pointCount * slice) / sliceCount);
    const endPoint = Math.floor((tree.pointCount * (slice + 1)) / sliceCount);
    const bindings = (this.stepBindings[step] ??= {
      births: this.births,
      foundEnemies: this.foundEnemies,
      enemySearch: this.context.uniforms.create(liveEnemy, 'EnemySearch'),
    });
    bindings.enemySearch.set({ firstPoint, endPoint, treeBirth: this.treeBirth, endPlace: this.endPlace });
    const searched = joinBindings(tree.bindings, bindings);
    commands.dispatch('agents', this.kernels.searchSlice, endPoint - firstPoint, this.shared, searched);
    for (const group of groups) group.dispatch(commands, 'engage', undefined, bindings);
    if (step === stepCount - 1) this.encodeLooks(commands, groups);
  }

  encodeReport(commands: Commands, groups: readonly GroupGpu[]): void {
    for (const group of groups)
      if (this.ranges.has(group) && listensForEnemies(group.members))
        group.dispatch(commands, 'reportEnemies');
  }

  destroy(): void {
    const uniforms = this.stepBindings.map(({ enemySearch }) => enemySearch);
    for (const part of [this.tree, this.births, this.foundEnemies, ...uniforms, ...this.lookTargets.values()])
      part.destroy();
    for (const { enemyStates, isDestroyed } of this.ranges.keys()) {
      enemyStates.rowBytes = 0;
      if (!isDestroyed) enemyStates.release();
    }
  }

  private encodeLooks(commands: Commands, groups: readonly GroupGpu[]): void {
    const { lookTargets } = this;
    const { looks } = this.enemies;
    for (const [look, targets] of lookTargets) {
      if (looks.get(look.members) === look) continue;
      targets.destroy();
      lookTargets.delete(look);
    }
    for (const group of groups) {
      const look = looks.get(group.members);
      if (look) cached(lookTargets, look, () => new LookTargets(this.context, look)).encode(commands, group);
    }
  }

  /** Sends the stretch of a crowd's births that has changed, or all of them if they have moved. */
  private uploadBirths(group: GroupGpu): UploadedRange {
    const { firstPlace, slotCount, members } = group;
    const table = this.enemies.births.tableOf(members);
    const old = this.ranges.get(group);
    table.reserve(slotCount);
    const knownCount = old?.first === firstPlace ? old.count : 0;
    let first = Math.min(knownCount, slotCount);
    let end = knownCount < slotCount ? slotCount : 0;
    for (const slot of table.changedRows.subarray(0, table.changedCount)) {
      first = Math.min(first, slot);
      end = Math.min(Math.max(end, slot + 1), slotCount);
    }
    table.markClean();
    if (first < end)
      this.context.memory.write(this.births.buffer, (firstPlace + first) * 4, table.u32, first, end - first);
    return { first: firstPlace, count: slotCount };
  }
}
