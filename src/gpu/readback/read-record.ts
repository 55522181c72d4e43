// Reads a palette that has come back to the CPU. Addresses are in vec4s, and matrices are column-major 4x4s.
import type { PaletteLayout } from '../../bake/rig/palette-layout.js';
import { entryOffset, poseOfSlot, recordOfSlot } from '../../bake/rig/record-addresses.js';
import { HEADER_COLUMN } from '../../bake/rig/record-layout.js';
import { mat4d } from '../../common/math/index.js';

/** Fills `out` with a matrix for each of `joints`, for one palette slot after another. */
export function readJointMatrices(
  palette: Float32Array,
  layout: PaletteLayout,
  joints: readonly number[],
  space: 'world' | 'model',
  out: Float32Array,
): void {
  const toWorld = mat4d.identity();
  const matrix = mat4d.identity();
  for (let slot = 0; slot * joints.length * 16 < out.length; slot++) {
    if (space === 'world') readPlacement(palette, recordOfSlot(layout, slot), toWorld);
    const pose = poseOfSlot(layout, slot);
    joints.forEach((joint, index) => {
      readAffine(palette, pose + entryOffset(layout, joint), matrix);
      mat4d.multiply(matrix, layout.frames[joint].bind, matrix);
      out.set(mat4d.multiply(toWorld, matrix, matrix), (slot * joints.length + index) * 16);
    });
  }
}

/** Reads three rows. The last row of `out` must already be 0 0 0 1. */
function readAffine(palette: Float32Array, at: number, out: Float64Array): void {
  for (let row = 0; row < 3; row++) {
    for (let column = 0; column < 4; column++) out[column * 4 + row] = palette[(at + row) * 4 + column];
  }
}

/** Reads a header's matrix from model space to world space. The last row of `out` must already be 0 0 0 1. */
export function readPlacement(palette: Float32Array, record: number, out: Float64Array): void {
  const at = record * 4;
  const [word] = new Uint32Array(palette.buffer, palette.byteOffset + (at + 3) * 4, 1);
  if (word & HEADER_COLUMN.matrix) readAffine(palette, record + 2, out);
  else {
    const scaled = palette.subarray(at + 8, at + 12);
    const length = Math.hypot(...scaled);
    const rotation = Array.from(scaled, (part) => part / length);
    mat4d.uniformScale(mat4d.fromQuat(rotation, out), length ** 2, out);
  }
  for (let axis = 0; axis < 3; axis++) out[12 + axis] = palette[at + axis] + palette[at + 4 + axis];
}
