import { entryOffset, weightWord } from '../../src/bake/rig/record-addresses.js';
import { HEADER_COLUMN } from '../../src/bake/rig/record-layout.js';
import { mat4d } from '../../src/common/math/index.js';
import { readPlacement } from '../../src/gpu/readback/read-record.js';

/**
 * A header and its pose as one run of floats, so that tests do not depend on the palette's layout:
 *
 *   0 to 11   rows of the model-to-world matrix     16 to 19  tint
 *   12 to 14  the rest of the position              20 to 23  user data
 *   15        the character's slot                  24 to 27  hidden parts
 *   28 on     morph weights and curves, three to each four floats; then twelve floats per skinning matrix
 */
export function unpackRecord(palette, record, { layout, shape }) {
  const vec4 = (at) => palette.subarray(at * 4, at * 4 + 4);
  const [word] = new Uint32Array(vec4(record).slice(3).buffer);
  const matricesAt = 28 + Math.ceil(shape.skeleton.morphs.length / 3) * 4;
  const out = new Float32Array(matricesAt + layout.entries.length * 12);

  const toWorld = mat4d.identity();
  readPlacement(palette, record, toWorld);
  for (let row = 0; row < 3; row++)
    out.set([toWorld[row], toWorld[4 + row], toWorld[8 + row], vec4(record)[row]], row * 4);
  out.set(vec4(record + 1), 12);

  let next = record + (word & HEADER_COLUMN.matrix ? 5 : 3);
  out.set(word & HEADER_COLUMN.tint ? vec4(next++) : [1, 1, 1, 1], 16);
  if (word & HEADER_COLUMN.hiddenParts) out.set(vec4(next++), 24);
  if (word & HEADER_COLUMN.userData) out.set(vec4(next), 20);

  const pose = (word & (HEADER_COLUMN.matrix - 1)) * 4;
  for (let morph = 0; morph < shape.skeleton.morphs.length; morph++)
    out[28 + morph + Math.floor(morph / 3)] = palette[pose + weightWord(morph)];
  for (let entry = 0; entry < layout.entries.length; entry++) {
    const at = pose + entryOffset(layout, entry) * 4;
    out.set(palette.subarray(at, at + 12), matricesAt + entry * 12);
  }
  return out;
}
