import type { MotionCommand } from '../control/movement/motion-commands.js';
import type { Fallen } from '../simulation/fallen.js';

/** A `setMotion` or an `alignTo`, for only those of its characters that have not fallen. */
export function withoutFallen(command: MotionCommand, fallen: Fallen): MotionCommand {
  if (fallen.count === 0) return command;
  const { slots, position, velocity, yaw } = command;
  const indices = new Uint32Array(slots.length);
  let count = 0;
  for (let index = 0; index < slots.length; index++) if (!fallen.has(slots[index])) indices[count++] = index;
  if (count === slots.length) return command;
  const kept = indices.subarray(0, count);
  return {
    ...command,
    slots: kept.map((index) => slots[index]),
    position: position && valuesAt(kept, position, 3),
    velocity: velocity && valuesAt(kept, velocity, 3),
    yaw: yaw && valuesAt(kept, yaw, 1),
  };
}

/** @param values One value of `size` numbers for all the characters, or one each. */
function valuesAt(indices: Uint32Array, values: ArrayLike<number>, size: number): ArrayLike<number> {
  if (values.length === size) return values;
  const kept = new Float64Array(indices.length * size);
  for (let i = 0; i < indices.length; i++)
    for (let part = 0; part < size; part++) kept[i * size + part] = values[indices[i] * size + part];
  return kept;
}
