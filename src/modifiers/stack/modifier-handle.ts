import type { WithVectors } from '../../assets/vector-inputs.js';
import {
  checkBoolean,
  checkChoice,
  checkInteger,
  checkNumber,
  checkOptions,
  invalidArgument,
} from '../../common/check.js';
import { PhalanxError } from '../../common/errors.js';
import { checkSingleId, type Ids } from '../../common/ids.js';
import { unknownName } from '../../common/suggest.js';
import {
  holdsObjects,
  readVector,
  toNumbers,
  type ListInput,
  type Vector3Like,
  type Vector4Like,
  type VectorObject,
} from '../../common/vectors.js';
import { yawToRotations } from '../../common/yaw.js';
import type { PackedField } from '../../wgsl/packed-layout.js';
import { checkEach, checkSpread } from './check-values.js';
import type {
  FollowOptions,
  InfluenceOptions,
  InputOptions,
  TargetBufferOptions,
  TargetOptions,
} from './handle-options.js';
import { easeInfluence, fadeInfluence, influenceAt, isSwitchedOn, setSwitch } from './influence.js';
import { packValue, scalarBits, vectorKind } from './pack-values.js';
import type { StackEntry } from './stack.js';
import { SPACE, writePoint, writeRotation } from './target-code.js';

/** @internal */
export interface HandleCrowd {
  /** Seconds. */
  time(): number;
  /** Throws for a stale id, or a destroyed crowd. The result lasts until the next call. */
  slots(ids: Ids, operation: string): ArrayLike<number>;
}

const STORAGE_USAGE = 0x80;
const MAX_FADE = 1e9;
const TARGET_OPTIONS = ['space', 'target', 'once'];
const SPACES = ['world', 'model'] as const;
const NO_OPTIONS = {};
const vector = new Uint32Array(4);

/**
 * One modifier's per-character inputs, from `crowd.modifier(name)`. `ids` is one id or a list. Values are one
 * set for all, or one set per id in a flat list. A call that throws changes nothing.
 */
export class ModifierHandle {
  readonly name: string;
  private readonly entry: StackEntry;
  private readonly crowd: HandleCrowd;

  /** @internal */
  constructor(entry: StackEntry, crowd: HandleCrowd) {
    this.name = entry.program.modifier.name;
    this.entry = entry;
    this.crowd = crowd;
  }

  /** The names of the modifier's targets. */
  get targets(): string[] {
    return this.entry.program.targets.map(({ name }) => name);
  }

  /** The names that `set` takes. */
  get inputs(): string[] {
    return this.entry.program.inputsType?.fields?.map(({ name }) => name) ?? [];
  }

  /** @internal */
  get program(): StackEntry['program'] {
    return this.entry.program;
  }

  /** @internal */
  get targetBuffer(): GPUBuffer | undefined {
    return this.entry.targetBuffer?.buffer;
  }

  /** Gives characters a target point, in world space unless told otherwise. */
  setTarget(ids: Ids, positions: ListInput<Vector3Like>, options: TargetOptions = NO_OPTIONS): void {
    this.writeTargets('setTarget', 'point', ids, positions, options);
  }

  /**
   * Gives characters a rotation, in world space unless told otherwise.
   *
   * @param rotations xyzw quaternions, or `{ yaw }` in radians about +Y.
   */
  setRotation(
    ids: Ids,
    rotations: ListInput<Vector4Like> | { yaw: number | ArrayLike<number> },
    options: TargetOptions = NO_OPTIONS,
  ): void {
    let quaternions = rotations as ListInput<Vector4Like>;
    if (holdsObjects(rotations) && 'yaw' in rotations && !('w' in rotations)) {
      checkOptions('setRotation', rotations, ['yaw']);
      quaternions = yawToRotations('setRotation', rotations.yaw, this.crowd.slots(ids, 'setRotation').length);
    }
    this.writeTargets('setRotation', 'rotation', ids, quaternions, options);
  }

  /** Ties a target to one of the character's own joints, as the earlier modifiers leave that joint. */
  followJoint(ids: Ids, joint: string, options: WithVectors<FollowOptions> = NO_OPTIONS): void {
    const { program, live, rows } = this.entry;
    const slots = this.crowd.slots(ids, 'followJoint');
    checkOptions('followJoint', options, ['offset', 'target']);
    const { offset: given = [0, 0, 0] } = options;
    const offset = readVector('followJoint', 'offset', given, 'vector3');
    const target = this.findTarget('followJoint', options.target);
    const index = program.rig.skeleton.joint(joint, 'followJoint');
    if (!program.follows.has(index)) {
      throw new PhalanxError(
        'invalid-argument',
        `followJoint: modifier "${this.name}" was not made to follow "${joint}". Add it to the modifier's \`follows\` option.`,
      );
    }
    writePoint(vector, 0, offset, 0, SPACE.joint, live.code(index));
    for (let i = 0; i < slots.length; i++) rows.write(slots[i], 4 + target * 4, vector);
  }

  /** Clears one target, or all targets if none is named. A target from the buffer or the options then applies. */
  clearTarget(ids: Ids, target?: string): void {
    const slots = this.crowd.slots(ids, 'clearTarget');
    const first = target === undefined ? 0 : this.findTarget('clearTarget', target);
    const count = target === undefined ? this.entry.program.targets.length : 1;
    for (let i = 0; i < slots.length; i++) this.entry.rows.clear(slots[i], 4 + first * 4, count * 4);
  }

  /**
   * Reads targets from your own storage buffer, indexed by `crowd.slot(id)`, for each character that has none of
   * its own. An entry with NaN or infinity, or past the end, is no target. Pass null before you destroy the buffer.
   */
  setTargetBuffer(buffer: GPUBuffer | null, options: TargetBufferOptions = NO_OPTIONS): void {
    const operation = 'setTargetBuffer';
    this.crowd.slots([], operation);
    checkOptions(operation, options, ['space', 'stride', 'offsets']);
    if (buffer === null) return this.entry.setTargetBuffer(undefined, () => undefined);
    if (!(buffer?.usage & STORAGE_USAGE) || buffer.size < 4 || buffer.size % 4 !== 0)
      throw invalidArgument(operation, 'buffer', 'null, or a GPUBuffer of floats with STORAGE usage', buffer);
    const { targets } = this.entry.program;
    const { stride = 16, offsets = { [targets[this.findTarget(operation, undefined)].name]: 0 } } = options;
    const space = SPACE[checkChoice(operation, 'space', options.space ?? 'world', SPACES)];
    const words = (what: string, bytes: number, min: number, max: number): number => {
      if (checkInteger(operation, what, bytes, min, max) % 4 === 0) return bytes / 4;
      throw invalidArgument(operation, what, 'a multiple of 4', bytes);
    };
    const strideWords = words('stride', stride, 12, 2048);
    checkOptions(`${operation}: offsets`, offsets, this.targets);
    const sources = targets.map(({ name, kind }) =>
      Object.hasOwn(offsets, name)
        ? [
            strideWords,
            words(`offsets.${name}`, offsets[name], 0, stride - (kind === 'rotation' ? 16 : 12)),
            space,
          ]
        : undefined,
    );
    this.entry.setTargetBuffer(buffer, (target) => sources[target]);
  }

  /** From 0, the incoming pose, to 1. A fade runs on the GPU. Asking again for the same influence does not restart it. */
  setInfluence(
    ids: Ids,
    influences: number | ArrayLike<number>,
    options: InfluenceOptions = NO_OPTIONS,
  ): void {
    const slots = this.crowd.slots(ids, 'setInfluence');
    checkOptions('setInfluence', options, ['fade', 'curve']);
    const fade = checkNumber('setInfluence', 'fade', options.fade ?? 0, 0, MAX_FADE);
    const curve = checkChoice('setInfluence', 'curve', options.curve ?? 'linear', ['linear', 'inertial']);
    const begin = curve === 'inertial' ? easeInfluence : fadeInfluence;
    const values = typeof influences === 'number' ? [influences] : influences;
    const step = checkSpread('setInfluence', 'influence', values, 1, slots.length);
    checkEach('setInfluence', 'influence', values, 0, 1);
    const { rows } = this.entry;
    for (let i = 0; i < slots.length; i++) {
      begin(rows.read(slots[i], 0, vector), this.crowd.time(), values[i * step], fade);
      rows.write(slots[i], 0, vector);
    }
  }

  /** The current influence, also during a fade. The switch and animation LOD are not counted. */
  influence(id: number): number {
    return influenceAt(this.entry.rows.read(this.slotOf(id, 'influence'), 0, vector), this.crowd.time());
  }

  /** An inactive modifier costs almost nothing and keeps its targets. Its state restarts when it is switched on. */
  setActive(ids: Ids, active: boolean): void {
    const slots = this.crowd.slots(ids, 'setActive');
    checkBoolean('setActive', 'active', active);
    const { rows } = this.entry;
    for (let i = 0; i < slots.length; i++) {
      setSwitch(rows.read(slots[i], 0, vector), active);
      rows.write(slots[i], 0, vector);
    }
  }

  isActive(id: number): boolean {
    return isSwitchedOn(this.entry.rows.read(this.slotOf(id, 'isActive'), 0, vector));
  }

  /** Sets one of the modifier's `inputs`. A vector, an array or a struct is given as a flat list. Vectors may be objects. */
  set(
    ids: Ids,
    input: string,
    values: number | boolean | ListInput<VectorObject>,
    options: InputOptions = NO_OPTIONS,
  ): void {
    const { rows, program, firstInput } = this.entry;
    const slots = this.crowd.slots(ids, 'set');
    checkOptions('set', options, ['once']);
    const once = checkBoolean('set', 'once', options.once ?? false);
    const { at, type } = this.findInput('set', input);
    const kind = vectorKind(type);
    const list = typeof values === 'number' || typeof values === 'boolean' ? [Number(values)] : values;
    const numbers = kind ? toNumbers('set', input, list, kind) : (list as ArrayLike<number>);
    const { scalars } = type;
    const step = checkSpread('set', input, numbers, scalars.length, slots.length);
    program.setup.checkInput?.(input, numbers, 'set');
    const words = new Uint32Array(scalars.length);
    for (let i = 0; i < slots.length; i++) {
      for (let word = 0; word < words.length; word++)
        words[word] = scalarBits(scalars[word], numbers[i * step + word]);
      rows.write(slots[i], firstInput + at, words, once);
    }
  }

  /** Puts an input back to the value that characters spawn with. */
  reset(ids: Ids, input: string): void {
    const slots = this.crowd.slots(ids, 'reset');
    const { at, type } = this.findInput('reset', input);
    const { rows, firstInput } = this.entry;
    for (let i = 0; i < slots.length; i++) rows.clear(slots[i], firstInput + at, type.scalars.length);
  }

  /** Changes settings for the whole crowd, where the modifier allows it. */
  configure(changes: Readonly<Record<string, unknown>>): void {
    const { program, live, data } = this.entry;
    const { setup, settingsType, settingsAt } = program;
    this.crowd.slots([], 'configure');
    if (!setup.configure || !settingsType) {
      throw new PhalanxError(
        'invalid-state',
        `configure: modifier "${this.name}" has no settings that can change. Give them as options.`,
      );
    }
    const values = setup.configure(changes, 'configure');
    const words = packValue('configure', 'settings', settingsType, values, live.code);
    for (const { name, at, type } of settingsType.fields ?? [])
      if (values[name] !== undefined)
        data.set(words.slice(at, at + type.scalars.length), settingsAt * 4 + at);
    this.entry.version++;
  }

  private slotOf(id: number, operation: string): number {
    checkSingleId(operation, id);
    return this.crowd.slots(id, operation)[0];
  }

  private writeTargets(
    operation: string,
    kind: 'point' | 'rotation',
    ids: Ids,
    given: ListInput<Vector3Like | Vector4Like>,
    options: TargetOptions,
  ): void {
    const slots = this.crowd.slots(ids, operation);
    checkOptions(operation, options, TARGET_OPTIONS);
    const target = this.findTarget(operation, options.target, kind);
    const spaces = this.entry.program.targets[target].canBeLocal ? ([...SPACES, 'local'] as const) : SPACES;
    const space = SPACE[checkChoice(operation, 'space', options.space ?? 'world', spaces)];
    const once = checkBoolean(operation, 'once', options.once ?? false);
    const isPoint = kind === 'point';
    const what = isPoint ? 'position' : 'rotation';
    const values = toNumbers(operation, what, given, isPoint ? 'vector3' : 'quaternion', slots.length);
    const step = checkSpread(operation, what, values, isPoint ? 3 : 4, slots.length);
    for (let at = 0; !isPoint && at < values.length; at += 4) {
      if (!(values[at] || values[at + 1] || values[at + 2] || values[at + 3]))
        throw invalidArgument(operation, 'rotation', 'a quaternion', [0, 0, 0, 0]);
    }
    const write = isPoint ? writePoint : writeRotation;
    for (let i = 0; i < slots.length; i++) {
      write(vector, 0, values, i * step, space);
      this.entry.rows.write(slots[i], 4 + target * 4, vector, once);
    }
  }

  /** A target's index. With no name, the first target of that kind. */
  private findTarget(operation: string, name: string | undefined, kind?: 'point' | 'rotation'): number {
    const { targets } = this.entry.program;
    const fits = (index: number): boolean => !kind || (targets[index].kind ?? 'point') === kind;
    for (let index = 0; index < targets.length; index++)
      if (fits(index) && (name === undefined || targets[index].name === name)) return index;
    const known = this.targets.filter((_, index) => fits(index));
    const what = kind === 'rotation' ? 'rotation' : 'target';
    if (name !== undefined) throw unknownName(operation, what, name, `modifier "${this.name}"`, known);
    throw new PhalanxError('invalid-state', `${operation}: modifier "${this.name}" takes no ${what}.`);
  }

  private findInput(operation: string, name: string): PackedField {
    const field = this.entry.program.inputsType?.fields?.find((candidate) => candidate.name === name);
    if (field) return field;
    throw unknownName(operation, 'input', name, `modifier "${this.name}"`, this.inputs);
  }
}
