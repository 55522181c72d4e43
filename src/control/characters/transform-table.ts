import { TRANSFORM } from '../../blend-list/layout.js';
import { grown } from '../../common/grow.js';
import { RowTable } from '../../common/row-table.js';
import type { Clock } from '../time/clock.js';
import { squaredLength, type Transform } from '../transform.js';

/** Offsets in a character's row of doubles. */
export const enum TRANSFORM_ROW {
  position = 0,
  scale = 3,
  rotation = 4,
  size = 8,
}

const IDENTITY = Float64Array.of(0, 0, 0, 1, 0, 0, 0, 1);

/** The characters' transforms: as doubles, and rounded to floats for the GPU. */
export class TransformTable {
  /** A `TRANSFORM_ROW` per slot. After changing a row, `publish` it. */
  rows = new Float64Array(0);
  readonly gpuRows = new RowTable(TRANSFORM.words);

  constructor(private readonly clock: Clock) {}

  add(slot: number): void {
    this.rows = grown(this.rows, (slot + 1) * TRANSFORM_ROW.size);
    this.rows.set(IDENTITY, slot * TRANSFORM_ROW.size);
    this.gpuRows.reserve(slot + 1);
  }

  copyRow(slot: number, out: Float64Array): Float64Array {
    for (let i = 0; i < TRANSFORM_ROW.size; i++) out[i] = this.rows[slot * TRANSFORM_ROW.size + i];
    return out;
  }

  /** Sets the fields that a checked transform has. If it holds a value per character, `index` says which to take. */
  set(slot: number, { position, rotation, scale }: Transform, index: number): void {
    const { rows } = this;
    const row = slot * TRANSFORM_ROW.size;
    if (position !== undefined) {
      const from = position.length === 3 ? 0 : index * 3;
      for (let i = 0; i < 3; i++) rows[row + TRANSFORM_ROW.position + i] = position[from + i];
    }
    if (rotation !== undefined) {
      const from = rotation.length === 4 ? 0 : index * 4;
      const length = Math.sqrt(squaredLength(rotation, from));
      for (let i = 0; i < 4; i++) rows[row + TRANSFORM_ROW.rotation + i] = rotation[from + i] / length;
    }
    if (scale !== undefined)
      rows[row + TRANSFORM_ROW.scale] =
        typeof scale === 'number' ? scale : scale[scale.length === 1 ? 0 : index];
    this.publish(slot);
  }

  /** Copies a row to the GPU's table, as the character's transform at the present time. */
  publish(slot: number): void {
    const { rows } = this;
    const { f32 } = this.gpuRows;
    const from = slot * TRANSFORM_ROW.size;
    const to = slot * TRANSFORM.words;
    f32[to + TRANSFORM.scale] = rows[from + TRANSFORM_ROW.scale];
    for (let i = 0; i < 4; i++) f32[to + TRANSFORM.rotation + i] = rows[from + TRANSFORM_ROW.rotation + i];
    this.publishPosition(slot);
    this.gpuRows.touch(slot);
  }

  /** Part of `publish`, for a row whose rotation and scale have not changed. The caller touches the GPU's row. */
  publishPosition(slot: number): void {
    const { rows, gpuRows } = this;
    const { f32 } = gpuRows;
    const from = slot * TRANSFORM_ROW.size;
    const to = slot * TRANSFORM.words;
    const x = rows[from];
    const y = rows[from + 1];
    const z = rows[from + 2];
    f32[to] = x;
    f32[to + 1] = y;
    f32[to + 2] = z;
    const remainder = to + TRANSFORM.positionRemainder;
    f32[remainder] = x - Math.fround(x);
    f32[remainder + 1] = y - Math.fround(y);
    f32[remainder + 2] = z - Math.fround(z);
    gpuRows.u32[to + TRANSFORM.stamp] = this.clock.stamp;
  }
}
