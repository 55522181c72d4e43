// In: a character's numbers in a snapshot. Out: its state and blocks.
// The state is reset first, so whatever the snapshot lacks, or holds an impossible value for, starts afresh.
import { BLOCK, DISCARDED, HEAD, QUEUED } from '../../graph/runtime/character-state.js';
import { REST_REQUEST } from '../../graph/runtime/clip-instance.js';
import type { EvaluationContext } from '../../graph/runtime/evaluation-context.js';
import {
  fieldWithRole,
  type StateGroup,
  type StateLayout,
  type StatePart,
} from '../../graph/runtime/state-layout.js';
import { damaged } from './container.js';
import type { StateMatch } from './match-state.js';
import type { Resets } from './resets.js';
import { COPY, type SavedPart, type StateSchema } from './state-schema.js';
import { findSources, type FieldSource, type PartSource, type StateSources } from './state-sources.js';
import { isIndex, isNear } from './tables.js';

/** Far more fades than a character can have. */
const MAX_FADE_NUMBER = 2 ** 20;
/** Far more than the longest fade can inherit from the shortest. */
const MAX_DRIFT = 1e30;

/** Parts that only serve another part, whose loss is reported instead. */
const UNREPORTED_KINDS = ['smoothing', 'variety', 'random', 'commands'];

/** The reading of one character. */
export interface StateRead {
  /** The snapshot's table of states. */
  readonly numbers: Float64Array;
  /** Whether to take the numbers as of the last evaluation, or else as of the snapshot. */
  readonly isEvaluated: boolean;
  /** Holds a new character's state, which the read overwrites. */
  readonly context: EvaluationContext;
  /** By index in the snapshot's clips: this crowd's request, or the name of a clip that it cannot play. */
  readonly requests: readonly (number | string)[];
  /** Undefined if nothing is to be reported. */
  readonly resets: Resets | undefined;
}

/** One of the crowd's parts, with all that a read looks up. */
interface PartReader {
  readonly part: StatePart;
  readonly source: PartSource | undefined;
  /** The offset of its current input, or -1. */
  readonly currentAt: number;
  readonly inputs: readonly StateGroup[];
  readonly kept: readonly StateGroup[];
}

/** Reads the states of snapshots with one schema into the layout of one crowd. */
export class StateReader {
  /** After a read as of the last evaluation: the offset of each number that has moved since, then its saved value. */
  private readonly moved: number[] = [];
  private movedLength = 0;
  private readonly sources: StateSources;
  /** By the crowd's group. */
  private readonly readers: readonly (readonly PartReader[])[];
  /** By saved group: where its entry lies, and in which list. Lists are numbered as they are read. */
  private readonly entries: Int32Array;
  private readonly entryLists: Float64Array;
  private list = 0;
  /** By fade number: the part that has that fade. */
  private readonly fadeParts = new Map<number, StatePart>();
  private readonly usedParts = new Set<SavedPart>();

  /** @param own `layout`, described. */
  constructor(
    private readonly saved: StateSchema,
    own: StateSchema,
    private readonly layout: StateLayout,
    match: StateMatch,
  ) {
    this.sources = findSources(saved, own, layout, match);
    this.entries = new Int32Array(saved.groups.length);
    this.entryLists = new Float64Array(saved.groups.length);
    this.readers = layout.groups.map(({ parts }) =>
      parts.map((part) => ({
        part,
        source: this.sources.byPart.get(part),
        currentAt: fieldWithRole(part, 'current')?.at ?? -1,
        inputs: part.inputs ?? [],
        kept: (part.inputs ?? []).filter(({ lifetime }) => lifetime === 'kept'),
      })),
    );
  }

  /** Returns where the state at `start` ends. Throws if it cannot be read. */
  check(numbers: Float64Array, start: number): number {
    let at = this.indexList(numbers, start);
    const copies = numbers[at++];
    if (!isIndex(copies, numbers.length)) throw damaged("a character's state is cut short");
    for (let i = 0; i < copies; i++) {
      const share = numbers[at + COPY.share];
      const slowdown = this.copyNumber(numbers, at, COPY.slowdown);
      const isDriftSound = Math.abs(this.copyNumber(numbers, at, COPY.drift)) < MAX_DRIFT;
      if (!(share >= 0 && share <= 1 + 1e-6 && slowdown >= 0 && slowdown <= 1 && isDriftSound))
        throw damaged('a fade is impossible');
      at = this.indexList(numbers, at + this.saved.copySize);
    }
    return at;
  }

  /** After a read as of the last evaluation: whether a state's moving numbers are those of the snapshot's time. */
  isAtSavedPresent(state: Float64Array): boolean {
    for (let i = 0; i < this.movedLength; i += 2)
      if (!isNear(state[this.moved[i]], this.moved[i + 1])) return false;
    return true;
  }

  /** Reads the checked state at `start`. */
  read(start: number, read: StateRead): void {
    const { numbers } = read;
    this.movedLength = 0;
    if (this.fadeParts.size > 0) this.fadeParts.clear();
    if (read.resets) this.usedParts.clear();
    let at = this.indexList(numbers, start);
    this.readGroup(this.layout.groups[0], 0, read);
    if (read.resets) this.reportUnused(start, read);
    for (let copies = numbers[at++]; copies > 0; copies--) {
      const end = this.indexList(numbers, at + this.saved.copySize);
      this.readCopy(at, read);
      at = end;
    }
  }

  /** 0 for a number that the snapshot's copies do not have. */
  private copyNumber(numbers: Float64Array, at: number, column: number): number {
    return column < this.saved.copySize ? numbers[at + column] : 0;
  }

  /** Notes where each entry of a list lies, and returns where the list ends. */
  private indexList(numbers: Float64Array, start: number): number {
    const { entryLengths } = this.sources;
    const count = numbers[start];
    let at = start + 1;
    this.list++;
    for (let i = 0; i < count && at <= numbers.length; i++) {
      const group = numbers[at] >>> 0;
      if (group !== numbers[at] || group >= entryLengths.length)
        throw damaged("a character's state is impossible");
      this.entries[group] = at;
      this.entryLists[group] = this.list;
      at += entryLengths[group];
    }
    if (!(count >= 1 && at <= numbers.length)) throw damaged("a character's state is cut short");
    return at;
  }

  private readCopy(at: number, read: StateRead): void {
    const { numbers, context } = read;
    const savedGroup = numbers[at + this.saved.copySize + 1];
    const group = this.sources.groups[savedGroup];
    const fade = numbers[at + COPY.fade];
    const input = group?.node ? (this.fadeParts.get(fade)?.inputs?.indexOf(group) ?? -1) : -1;
    if (!group || (input < 0 && group.lifetime !== 'queued')) {
      // A fade that no part has taken up went with its part, which is reported instead.
      if (this.fadeParts.has(fade))
        read.resets?.add('fade', this.saved.groups[savedGroup].statePath, context.id);
      return;
    }
    const { node } = group;
    const length = node ? node.end - node.start : group.parts[0].fields.length;
    const block = context.addBlock(node ? fade : QUEUED, length);
    if (block < 0) return;
    const { state } = context;
    for (let i = 0; i < length; i++) state[block + BLOCK.size + i] = 0;
    state[block + BLOCK.input] = Math.max(input, 0);
    state[block + BLOCK.share] = numbers[at + COPY.share];
    state[block + BLOCK.firesEvents] = numbers[at + COPY.firesEvents];
    state[block + BLOCK.drift] = this.copyNumber(numbers, at, COPY.drift);
    state[block + BLOCK.slowdown] = this.copyNumber(numbers, at, COPY.slowdown);
    const base = block + BLOCK.size - (node?.start ?? 0);
    node?.reset(context, base);
    this.readGroup(group, base, read);
  }

  private readGroup(group: StateGroup, base: number, read: StateRead): void {
    const { context } = read;
    const readers = this.readers[group.index];
    for (let i = 0; i < readers.length; i++) {
      const { part, source, currentAt, inputs, kept } = readers[i];
      const isSaved = source !== undefined && this.entryLists[source.group] === this.list;
      const isLost = isSaved && !this.readPart(part, source, base, read);
      for (let k = 0; k < kept.length; k++) this.readGroup(kept[k], base, read);
      if (currentAt < 0) continue;
      const current = inputs[context.state[base + currentAt] | 0];
      const isShared = current.lifetime === 'current';
      // Another input may have been reset in the range that they share. A kept input that stands in for a lost one has just been
      // read as it was when it was last left.
      if (isShared || isLost) current.node?.reset(context, base);
      if (isShared) this.readGroup(current, base, read);
    }
  }

  /** Returns false if the part's current input is gone. */
  private readPart(part: StatePart, source: PartSource, base: number, read: StateRead): boolean {
    const { numbers, isEvaluated } = read;
    const { state } = read.context;
    const entry = this.entries[source.group];
    if (read.resets) this.usedParts.add(source.saved);
    const { fields } = source;
    for (let i = 0; i < fields.length; i++) {
      const field = fields[i];
      const now = numbers[entry + field.column];
      const saved = isEvaluated ? numbers[entry + field.evaluatedColumn] : now;
      let value = field.values ? (field.values[saved | 0] ?? -1) : saved;
      if (field.role === 'fade') value = this.claimFade(saved, part, state);
      else if (field.role === 'clip') value = requestFor(saved, read);
      else if (field.values ? value < 0 : value < field.min || value > field.max) {
        this.reportLost(source, field, saved, read);
        // The current input comes first. Without it the other fields mean nothing.
        if (field.role === 'current') return false;
        continue;
      }
      state[base + field.at] = value;
      if (!isEvaluated || field.evaluatedColumn === field.column) continue;
      this.moved[this.movedLength++] = base + field.at;
      this.moved[this.movedLength++] = field.values ? field.values[now | 0] : now;
    }
    return true;
  }

  /** Returns the owner of the fade's blocks. Only one part may have them, since they hold its inputs. */
  private claimFade(fade: number, part: StatePart, state: Float64Array): number {
    if (fade === 0 || !isIndex(fade, MAX_FADE_NUMBER) || (this.fadeParts.get(fade) ?? part) !== part)
      return DISCARDED;
    this.fadeParts.set(fade, part);
    state[HEAD.fades] = Math.max(state[HEAD.fades], fade);
    return fade;
  }

  private reportLost(
    { saved }: PartSource,
    { role, choices }: FieldSource,
    value: number,
    read: StateRead,
  ): void {
    const { resets, context } = read;
    const choice = choices[value];
    const state = typeof choice === 'number' ? this.saved.groups[choice].statePath : '';
    if (saved.kind === 'parameter') resets?.add('parameter', saved.name, context.id);
    else if (role === 'goal') resets?.add('travel', state, context.id);
    // A discrete space or a random choice chooses afresh by itself.
    else if (role === 'current' && saved.kind !== 'discrete') resets?.add('state', state, context.id);
  }

  /** Reports the live parts that the crowd lacks. The parts of a group that is gone are covered by the group's report. */
  private reportUnused(start: number, { numbers, resets, context }: StateRead): void {
    for (let i = 0, at = start + 1; i < numbers[start]; i++, at += this.sources.entryLengths[numbers[at]]) {
      const { parts, statePath } = this.saved.groups[numbers[at]];
      for (const part of this.sources.groups[numbers[at]] ? parts : []) {
        if (this.usedParts.has(part) || UNREPORTED_KINDS.includes(part.kind)) continue;
        if (part.kind === 'parameter') resets?.add('parameter', part.name, context.id);
        else resets?.add('node', part.name || part.id || statePath || part.kind, context.id);
      }
    }
  }
}

function requestFor(clip: number, { requests, resets, context }: StateRead): number {
  const request = requests[clip] ?? REST_REQUEST;
  if (typeof request === 'number') return request;
  resets?.add('clip', request, context.id);
  return REST_REQUEST;
}
