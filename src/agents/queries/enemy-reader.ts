import { GrowingBuffer, grownCapacity } from '../../gpu/buffers/growing-buffer.js';
import type { GpuContext } from '../../gpu/context.js';
import { joinBindings, type Bindings } from '../../gpu/passes/bindings.js';
import type { Commands } from '../../gpu/passes/commands.js';
import type { Kernels } from '../../simulation/kernel-set.js';
import type { GroupGpu } from '../gpu/group-gpu.js';
import type { EnemyKernelName } from './kernels.js';
import { MemberTree } from './member-tree.js';

/** Word offsets in the shaders' `SearchList` and `SearchEntry`. */
const LIST = { count: 0, range: 1, entries: 2 } as const;
export const ENTRY = { slot: 0, enemy: 1, distance: 2, words: 3 } as const;

/** Searches for the nearest enemies of a list of characters. It has a tree of its own, so a read changes no simulation. */
export class EnemyReader {
  /** Fixed steps since the last read. */
  idleSteps = 0;
  private readonly tree: MemberTree;
  private readonly list: GrowingBuffer;
  private readonly bindings: Bindings;

  constructor(
    private readonly context: GpuContext,
    kernels: Kernels<EnemyKernelName>,
  ) {
    this.tree = new MemberTree(context, kernels);
    this.list = new GrowingBuffer(context.memory, 'enemy search list');
    this.bindings = { searchList: this.list };
  }

  /**
   * Resolves to an `ENTRY` for each slot.
   *
   * @param groups All of the space's, with their places set.
   * @param range Metres.
   */
  encode(
    commands: Commands,
    groups: readonly GroupGpu[],
    own: GroupGpu,
    slots: Uint32Array,
    range: number,
  ): Promise<ArrayBuffer> {
    const { tree, list, context } = this;
    const words = new Uint32Array(LIST.entries + slots.length * ENTRY.words);
    words[LIST.count] = slots.length;
    new Float32Array(words.buffer)[LIST.range] = range;
    for (let i = 0; i < slots.length; i++) words[LIST.entries + i * ENTRY.words + ENTRY.slot] = slots[i];
    list.reserve(grownCapacity(list.buffer.size, words.byteLength));
    context.memory.write(list.buffer, 0, words);

    this.idleSteps = 0;
    for (const group of groups) group.refreshFrame();
    tree.build(commands, groups);
    own.dispatch(commands, 'searchList', slots.length, joinBindings(tree.bindings, this.bindings));
    return context.channel.read(commands, list.buffer, slots.length * ENTRY.words * 4, LIST.entries * 4);
  }

  destroy(): void {
    this.tree.destroy();
    this.list.destroy();
  }
}
