// In: a character's state and blocks. Out: its numbers in a snapshot, as state-schema.ts lays them out.
import { BLOCK, DISCARDED, QUEUED } from '../../graph/runtime/character-state.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import {
  fieldWithRole,
  type StateGroup,
  type StateLayout,
  type StatePart,
} from '../../graph/runtime/state-layout.js';
import { damaged } from './container.js';
import type { TableWriter } from './tables.js';

/** A group's fields and inputs, flattened for speed. */
interface GroupWriter {
  /** The offset of each stored number; for a number as of the last evaluation, the offset's bitwise complement. */
  readonly offsets: Int32Array;
  /** Indices into `offsets` of the numbers that must be translated. */
  readonly fades: readonly { readonly column: number; readonly part: StatePart }[];
  readonly clips: readonly number[];
  readonly kept: readonly StateGroup[];
  readonly choosers: readonly { readonly currentAt: number; readonly inputs: readonly StateGroup[] }[];
}

function groupWriter({ parts }: StateGroup): GroupWriter {
  const offsets: number[] = [];
  const fades = [];
  const clips = [];
  for (const part of parts) {
    for (const { at, moves, role } of part.fields) {
      if (role === 'fade') fades.push({ column: offsets.length, part });
      if (role === 'clip') clips.push(offsets.length);
      offsets.push(...(moves ? [at, ~at] : [at]));
    }
  }
  return {
    offsets: Int32Array.from(offsets),
    fades,
    clips,
    kept: parts.flatMap(({ inputs = [] }) => inputs.filter(({ lifetime }) => lifetime === 'kept')),
    choosers: parts.flatMap((part) => {
      const current = fieldWithRole(part, 'current');
      return current ? [{ currentAt: current.at, inputs: part.inputs ?? [] }] : [];
    }),
  };
}

/** One character's state at two times, with the same blocks. */
export interface StateSource {
  /** As of the snapshot. */
  readonly context: Pick<EvaluationContext, 'state' | 'slot' | 'blocksOf'>;
  /** As of the last evaluation, from the offset `evaluatedStart` on. */
  readonly evaluated: Float64Array;
  readonly evaluatedStart: number;
  /** The index in the snapshot's clips of a slot's request, or -1 for the rest pose. */
  readonly clipIndex: (slot: number, request: number) => number;
}

/** Offsets in a block's header. */
interface BlockHeader extends Readonly<Record<'input' | 'share' | 'firesEvents' | 'size', number>> {
  readonly drift?: number;
  readonly slowdown?: number;
}

const BLOCK_HEADER: BlockHeader = {
  input: BLOCK.input,
  share: BLOCK.share,
  firesEvents: BLOCK.firesEvents,
  drift: BLOCK.drift,
  slowdown: BLOCK.slowdown,
  size: BLOCK.size,
};

/** Writes the states of one crowd's characters. */
export class StateWriter {
  private readonly writers: readonly GroupWriter[];
  private readonly root: StateGroup;
  private readonly queued: StateGroup | undefined;
  /** The present character's fades, as they were found. A fade's number is its position here, from 1. */
  private readonly fadeOwners: number[] = [];
  private readonly fadeParts: StatePart[] = [];
  private fadeCount = 0;

  /** The other arguments are for a state of version 1: its blocks' headers, and where a group's state starts. */
  constructor(
    { groups }: StateLayout,
    private readonly block: BlockHeader = BLOCK_HEADER,
    private readonly startOf = (group?: StateGroup): number => group?.node?.start ?? 0,
  ) {
    this.writers = groups.map(groupWriter);
    this.root = groups[0];
    this.queued = groups.find(({ lifetime }) => lifetime === 'queued');
  }

  write(source: StateSource, out: TableWriter): void {
    this.fadeCount = 0;
    this.writeList(source, this.root, 0, out);
    const countAt = out.length;
    out.add(0);
    // Copies hold fades of their own, so the count may grow.
    for (let fade = 1; fade <= this.fadeCount; fade++)
      for (const block of source.context.blocksOf(this.fadeOwners[fade - 1])) {
        this.writeCopy(source, block, fade, out);
        out.numbers[countAt]++;
      }
    for (const block of source.context.blocksOf(QUEUED)) {
      this.writeCopy(source, block, 0, out);
      out.numbers[countAt]++;
    }
  }

  /** @param fade 0 for a queued clip. */
  private writeCopy(source: StateSource, block: number, fade: number, out: TableWriter): void {
    const { state } = source.context;
    const { input, share, firesEvents, drift, slowdown, size } = this.block;
    const group = fade > 0 ? this.fadeParts[fade - 1].inputs?.[state[block + input] | 0] : this.queued;
    out.add(fade);
    out.add(state[block + share]);
    out.add(state[block + firesEvents]);
    out.add(drift === undefined ? 0 : state[block + drift]);
    out.add(slowdown === undefined ? 0 : state[block + slowdown]);
    this.writeList(source, group, block + size - this.startOf(group), out);
  }

  private writeList(source: StateSource, top: StateGroup | undefined, base: number, out: TableWriter): void {
    if (!top) throw damaged("a character's state is impossible");
    const countAt = out.length;
    out.add(0);
    const count = this.writeGroup(source, top, base, out);
    out.numbers[countAt] = count;
  }

  /** Writes a group, and those below it that have state. Returns how many that makes. */
  private writeGroup(source: StateSource, group: StateGroup, base: number, out: TableWriter): number {
    const { offsets, fades, clips, kept, choosers } = this.writers[group.index];
    const { evaluated, evaluatedStart } = source;
    const { state } = source.context;
    const numbers = out.reserve(1 + offsets.length);
    numbers[out.length] = group.index;
    const first = out.length + 1;
    out.length = first + offsets.length;
    for (let i = 0; i < offsets.length; i++) {
      const offset = offsets[i];
      numbers[first + i] = offset >= 0 ? state[base + offset] : evaluated[evaluatedStart + base + ~offset];
    }
    for (let i = 0; i < fades.length; i++) {
      const at = first + fades[i].column;
      if (numbers[at] !== DISCARDED) numbers[at] = this.numberFade(numbers[at] | 0, fades[i].part);
    }
    for (let i = 0; i < clips.length; i++)
      numbers[first + clips[i]] = source.clipIndex(source.context.slot, numbers[first + clips[i]] | 0);

    let count = 1;
    for (let i = 0; i < kept.length; i++) count += this.writeGroup(source, kept[i], base, out);
    for (let i = 0; i < choosers.length; i++) {
      const current = choosers[i].inputs[state[base + choosers[i].currentAt] | 0];
      if (!current) throw damaged("a character's state is impossible");
      if (current.lifetime === 'current') count += this.writeGroup(source, current, base, out);
    }
    return count;
  }

  /** A state that was left in mid-fade shares that fade with its own fading copy, so both get one number. */
  private numberFade(owner: number, part: StatePart): number {
    for (let i = 0; i < this.fadeCount; i++) if (this.fadeOwners[i] === owner) return i + 1;
    this.fadeOwners[this.fadeCount] = owner;
    this.fadeParts[this.fadeCount] = part;
    return ++this.fadeCount;
  }
}
