// The CPU side of a crowd's modifier stack. It holds all that the GPU side is built from, so a lost device loses no input.
import type { Skeleton } from '../../assets/skeleton.js';
import { influenceAt, isSwitchedOn } from './influence.js';
import { InputRows } from './input-rows.js';
import type { ModifierProgram } from './modifier-program.js';
import { DATA, LiveJoints } from './stack-data.js';

const fade = new Uint32Array(4);

/** One modifier in one crowd. */
export class StackEntry {
  /** The shader's `stackData`. See stack-data.ts. */
  readonly data: Uint32Array<ArrayBuffer>;
  /** Increment after changing the targets or the settings in `data`. */
  version = 0;
  readonly rows: InputRows;
  /** The word at which `Inputs` starts in a character's row, after the influence and the targets. */
  readonly firstInput: number;
  readonly rowWords: number;
  /** The buffer given to `setTargetBuffer`, and the device that it was first used on. */
  targetBuffer: { readonly buffer: GPUBuffer; device?: GPUDevice } | undefined;

  constructor(
    readonly program: ModifierProgram,
    readonly live: LiveJoints,
    clock: { readonly poses: number },
  ) {
    this.data = live.stackData(program.pack(live.code), program.writes);
    this.data[DATA.inputTable * 4 + 3] = program.influenceCurveSlot();
    const inputs = this.data.subarray(program.inputsAt * 4, program.listHeadersAt * 4);
    this.firstInput = (1 + program.targets.length) * 4;
    this.rowWords = this.firstInput + inputs.length;
    const defaults = new Uint32Array(this.rowWords);
    defaults.set(this.data.subarray(DATA.influence * 4, DATA.influence * 4 + 4));
    defaults.set(inputs, this.firstInput);
    this.rows = new InputRows(defaults, clock);
  }

  /** A character's influence at a time, before its curve and animation LOD. 0 while it is switched off. */
  influenceAt(slot: number, time: number): number {
    return isSwitchedOn(this.rows.read(slot, 0, fade)) ? influenceAt(fade, time) : 0;
  }

  /** @param source For each target in the buffer: its stride and offset in words, and its space. */
  setTargetBuffer(buffer: GPUBuffer | undefined, source: (target: number) => number[] | undefined): void {
    if (buffer !== this.targetBuffer?.buffer) this.targetBuffer = buffer && { buffer };
    this.program.targets.forEach((_, index) =>
      this.data.set(source(index) ?? [0, 0, 0], (DATA.targets + index * 2 + 1) * 4),
    );
    this.version++;
  }
}

/** A crowd's modifiers in order, and the joints that they pose. */
export class Stack {
  readonly entries: readonly StackEntry[];
  readonly live: LiveJoints;
  /** Whether the stack blends the morph weights and curves, in place of the pose kernel, for a modifier that uses them. */
  readonly blendsWeights: boolean;
  readonly setsScales: boolean;
  /** Counts encoded poses, but not readback poses. It starts above 1, so that state of all zeros counts as stale. */
  poses = 2;

  constructor(programs: readonly ModifierProgram[], skeleton: Skeleton) {
    this.blendsWeights = programs.some(({ usesWeights }) => usesWeights);
    this.setsScales = programs.some(({ setsScales }) => setsScales);
    // Every kernel of the stack needs at least one live joint.
    const named = programs.flatMap(({ joints }) => [...joints]);
    const written = programs.flatMap(({ writes }) => writes);
    this.live = new LiveJoints(skeleton, named.length > 0 ? named : [0], written);
    this.entries = programs.map((program) => new StackEntry(program, this.live, this));
  }

  /** The `stackData` of the kernels before and after the modifiers. It lists the joints that may be translated or scaled. */
  sharedData(): Uint32Array<ArrayBuffer> {
    const moved = this.entries.flatMap(({ program }) => (program.rotationOnly ? [] : [...program.joints]));
    const forks = this.live.forks.flatMap((joint) => [this.live.code(joint), 0, 0, 0]);
    return this.live.stackData([0, 0, 0, 0, ...forks], [...new Set(moved)]);
  }

  /** Model space: how far the root modifiers, or else all the others, may move a body. */
  boundsMargin(ofRoot: boolean): number {
    let total = 0;
    for (const { program } of this.entries) {
      const { boundsMargin = 0, isRoot = false } = program.setup;
      if (isRoot === ofRoot) total += typeof boundsMargin === 'function' ? boundsMargin() : boundsMargin;
    }
    return total;
  }
}
