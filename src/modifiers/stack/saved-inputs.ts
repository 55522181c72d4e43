// A modifier's per-character inputs as snapshots store them: by name, and as plain numbers rather than packed words.
import type { SavedValue } from '../../common/saved-values.js';
import type { PackedField } from '../../wgsl/packed-layout.js';
import {
  isSwitchedOn,
  readFade,
  setStartingSlope,
  setSwitch,
  startingSlope,
  writeFade,
} from './influence.js';
import { bitsToScalar, scalarBits } from './pack-values.js';
import type { StackEntry } from './stack.js';
import { readPoint, SPACE, writePoint } from './target-code.js';

const KIND = 'modifier';
/** A target's first field is an index into these spaces. Higher values stand for the joints that it may be tied to. */
const SPACES = ['world', 'model', 'local'] as const;
const words = new Uint32Array(4);
const floats = new Float32Array(words.buffer);

function influenceValues({ program, rows }: StackEntry, time: () => number): SavedValue[] {
  const { name, common } = program.modifier;
  const influence: SavedValue = {
    ...{ kind: KIND, name: `${name}.influence`, fields: ['from', 'to', 'seconds', 'elapsed'] },
    read(slot, out, at) {
      if (!rows.isSet(slot, 0, 3)) return false;
      readFade(rows.read(slot, 0, words), time(), out, at);
      return true;
    },
    write(slot, numbers) {
      writeFade(rows.read(slot, 0, words), time(), numbers);
      rows.write(slot, 0, words);
    },
  };
  // Restored after the fade that it belongs to.
  const inertia: SavedValue = {
    ...{ kind: KIND, name: `${name}.influenceSlope`, fields: ['slope'] },
    read(slot, out, at) {
      const slope = rows.isSet(slot, 0, 3) ? startingSlope(rows.read(slot, 0, words)) : undefined;
      out[at] = slope ?? 0;
      return slope !== undefined;
    },
    write(slot, numbers) {
      setStartingSlope(rows.read(slot, 0, words), numbers[0]);
      rows.write(slot, 0, words);
    },
  };
  const active: SavedValue = {
    ...{ kind: KIND, name: `${name}.active`, fields: ['isActive'] },
    read(slot, out, at) {
      out[at] = Number(!common.active);
      return rows.isSet(slot, 3, 1) && isSwitchedOn(rows.read(slot, 0, words)) !== common.active;
    },
    write(slot, numbers) {
      setSwitch(rows.read(slot, 0, words), numbers[0] !== 0);
      rows.write(slot, 0, words);
    },
  };
  return [influence, inertia, active];
}

function targetValue({ program, rows, live }: StackEntry, index: number): SavedValue {
  const { name, kind = 'point', canBeLocal } = program.targets[index];
  const first = 4 + index * 4;
  const spaces = SPACES.slice(0, canBeLocal ? 3 : 2);
  const joints = [...program.follows];
  const [spaceCodes, jointCodes] = [spaces.map((space): number => SPACE[space]), joints.map(live.code)];
  const axes = kind === 'point' ? ['x', 'y', 'z'] : ['x', 'y', 'z', 'w'];
  return {
    ...{ kind: KIND, name: `${program.modifier.name}.${name}`, fields: ['space', 'once', ...axes] },
    choices: [...spaces, ...joints.map((joint) => `joint ${program.rig.skeleton.names[joint]}`)],
    read(slot, out, at) {
      if (!rows.isSet(slot, first, 4)) return false;
      const space = rows.read(slot, first, words)[3] & SPACE.mask;
      out[at] =
        space === SPACE.joint
          ? spaces.length + jointCodes.indexOf(words[3] >>> SPACE.bits)
          : spaceCodes.indexOf(space);
      out[at + 1] = Number(rows.isOnce(slot, first));
      if (kind === 'point' || space === SPACE.joint) readPoint(words, out, at + 2);
      else for (let i = 0; i < 3; i++) out[at + 2 + i] = floats[i];
      words[3] &= ~SPACE.mask;
      if (kind === 'rotation') out[at + 5] = space === SPACE.joint ? 0 : floats[3];
      return out[at] >= 0;
    },
    write(slot, numbers) {
      const space = spaceCodes[numbers[0]] ?? SPACE.joint;
      if (kind === 'point' || space === SPACE.joint)
        writePoint(words, 0, numbers, 2, space, jointCodes[numbers[0] - spaces.length]);
      else {
        // Not `writeRotation`: normalising it again could change its last bits.
        for (let i = 0; i < 4; i++) floats[i] = numbers[2 + i];
        words[3] = (words[3] & ~SPACE.mask) | space;
      }
      rows.write(slot, first, words, numbers[1] !== 0);
    },
  };
}

function inputValue(
  { program, rows, firstInput }: StackEntry,
  { name, at: offset, type }: PackedField,
): SavedValue {
  const { scalars } = type;
  const first = firstInput + offset;
  const inputWords = new Uint32Array(scalars.length);
  return {
    ...{ kind: KIND, name: `${program.modifier.name}.${name}` },
    fields: ['once', ...scalars.map((scalar, i) => `${scalar} ${i}`)],
    read(slot, out, at) {
      if (!rows.isSet(slot, first, scalars.length)) return false;
      rows.read(slot, first, inputWords);
      out[at] = Number(rows.isOnce(slot, first));
      for (let i = 0; i < scalars.length; i++) out[at + 1 + i] = bitsToScalar(scalars[i], inputWords[i]);
      return true;
    },
    write(slot, numbers) {
      for (let i = 0; i < scalars.length; i++) inputWords[i] = scalarBits(scalars[i], numbers[1 + i]);
      rows.write(slot, first, inputWords, numbers[0] !== 0);
    },
  };
}

/** @param time Gives the crowd's time, in seconds. */
export function savedInputs(entry: StackEntry, time: () => number): SavedValue[] {
  const { targets, inputsType } = entry.program;
  return [
    ...influenceValues(entry, time),
    ...targets.map((_, index) => targetValue(entry, index)),
    ...(inputsType?.fields ?? []).map((field) => inputValue(entry, field)),
  ];
}
