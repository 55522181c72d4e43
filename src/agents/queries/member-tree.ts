import mergeRuns from '../../../shaders/agents/queries/merge-runs.wgsl?raw';
import treeNodes from '../../../shaders/agents/queries/tree-nodes.wgsl?raw';
import treeWgsl from '../../../shaders/agents/queries/tree.wgsl?raw';
import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { UniformBlock } from '../../gpu/buffers/uniform-block.js';
import type { GpuContext } from '../../gpu/context.js';
import type { Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import type { GroupGpu } from '../gpu/group-gpu.js';
import type { EnemyKernelName } from './kernels.js';
import { LEAF_SIZE, MERGE_STRETCH } from './layout.js';

/** Of the shaders' `TreePoint` and `TreeNode`. An entry of the sort is no larger than a member's share of either. */
const POINT_BYTES = 20;
const NODE_BYTES = 32;
const LEVELS_PER_DISPATCH = 4;

interface Dispatch {
  readonly name: EnemyKernelName;
  /** Undefined for a kernel that runs for each slot of each crowd. */
  readonly invocations?: number;
  readonly bindings: Bindings;
}

/**
 * The tree in which the GPU finds nearest enemies: see shaders/agents/queries/tree.wgsl.
 *
 * In: the transforms and teams of a space's members. Out: a sorted copy of them, and the boxes around it. No atomics
 * decide the order, so the same members always give the same tree.
 */
export class MemberTree {
  /** For a kernel that searches the last build. */
  bindings: Bindings = {};
  pointCount = 0;
  private readonly points: GrowingBuffer;
  private readonly nodes: GrowingBuffer;
  private readonly uniforms: UniformBlock[] = [];
  private dispatches: Dispatch[] = [];

  constructor(
    private readonly context: GpuContext,
    private readonly kernels: Kernels<EnemyKernelName>,
  ) {
    this.points = new GrowingBuffer(context.memory, 'enemy tree points');
    this.nodes = new GrowingBuffer(context.memory, 'enemy tree nodes');
  }

  /** @param groups All of the space's, with their places set. */
  build(commands: Commands, groups: readonly GroupGpu[]): void {
    const pointCount = groups.reduce((sum, { slotCount }) => sum + slotCount, 0);
    if (pointCount !== this.pointCount) this.resize(pointCount);
    for (const { name, invocations, bindings } of this.dispatches) {
      if (invocations !== undefined) commands.dispatch('agents', this.kernels[name], invocations, bindings);
      else for (const group of groups) group.dispatch(commands, name, undefined, bindings);
    }
  }

  destroy(): void {
    for (const part of [this.points, this.nodes, ...this.uniforms]) part.destroy();
  }

  /** The uniforms are made afresh, since a search of the old tree may not have been submitted yet. */
  private resize(pointCount: number): void {
    const { points, nodes } = this;
    const depth = Math.max(Math.ceil(Math.log2(pointCount / LEAF_SIZE)), 0);
    this.pointCount = pointCount;
    points.reserve(grownCapacity(points.buffer.size, pointCount * POINT_BYTES));
    nodes.reserve(2 ** (depth + 1) * NODE_BYTES);
    for (const uniform of this.uniforms.splice(0)) uniform.destroy();
    const tree = this.createUniform(treeWgsl, 'Tree', { pointCount, leafCount: 2 ** depth });
    this.bindings = { tree, treePoints: points, treeNodes: nodes };
    this.dispatches = [...this.pointDispatches(), ...this.nodeDispatches(depth)];
  }

  /** The sort and the ranks borrow the buffers of the points and the nodes, before either is filled. */
  private pointDispatches(): Dispatch[] {
    const { pointCount, bindings, points, nodes } = this;
    const passCount = Math.ceil(Math.log2(pointCount));
    const inputOf = (pass: number): GrowingBuffer => ((passCount - pass) % 2 === 0 ? points : nodes);
    const merges = Array.from({ length: passCount }, (_, pass) => ({
      name: 'mergeRuns' as const,
      invocations: Math.ceil(pointCount / Math.min(MERGE_STRETCH, 2 ** (pass + 1))),
      bindings: {
        ...bindings,
        merge: this.createUniform(mergeRuns, 'Merge', { runLength: 2 ** pass }),
        sortInput: inputOf(pass),
        sortOutput: inputOf(pass + 1),
      },
    }));
    const ranked = { ...bindings, sortInput: points, treeRanks: nodes };
    return [
      { name: 'treeKeys', bindings: { ...bindings, sortOutput: inputOf(0) } },
      ...merges,
      { name: 'treeRanks', invocations: pointCount, bindings: ranked },
      { name: 'treePoints', bindings: ranked },
    ];
  }

  private nodeDispatches(depth: number): Dispatch[] {
    const dispatches: Dispatch[] = [];
    for (let levelsLeft = depth + 1; levelsLeft > 0; levelsLeft -= LEVELS_PER_DISPATCH) {
      const levels = Math.min(levelsLeft, LEVELS_PER_DISPATCH);
      const count = 2 ** (levelsLeft - levels);
      const subtrees = this.createUniform(treeNodes, 'Subtrees', { count, levels });
      dispatches.push({ name: 'treeNodes', invocations: count, bindings: { ...this.bindings, subtrees } });
    }
    return dispatches;
  }

  private createUniform(source: string, struct: string, values: Record<string, number>): UniformBlock {
    const uniform = this.context.uniforms.create(source, struct).set(values);
    this.uniforms.push(uniform);
    return uniform;
  }
}
