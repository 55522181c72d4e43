// Where characters stand: doubles for us, and a rounded copy for the GPU.
import { RowTable } from '../../common/row-table.js';
import { TRANSFORM } from '../../blend-list/layout.js';
import type { Clock } from '../clock.js';
import { grown } from '../grow.js';
import { PLACE, resetPlace } from '../transform.js';

/** Adds `move`'s x, y and z, given in the character's own space, to its position. */
export function translatePlace(rows: Float64Array, at: number, move: Float64Array): void {
  const scale = rows[at + PLACE.scale];
  const x = move[0] * scale;
  const y = move[1] * scale;
  const z = move[2] * scale;
  const qx = rows[at + PLACE.rotation];
  const qy = rows[at + PLACE.rotation + 1];
  const qz = rows[at + PLACE.rotation + 2];
  const qw = rows[at + PLACE.rotation + 3];
  const tx = 2 * (qy * z - qz * y);
  const ty = 2 * (qz * x - qx * z);
  const tz = 2 * (qx * y - qy * x);
  rows[at] += x + qw * tx + qy * tz - qz * ty;
  rows[at + 1] += y + qw * ty + qz * tx - qx * tz;
  rows[at + 2] += z + qw * tz + qx * ty - qy * tx;
}

/** Translates by `move`, then turns by its yaw about the character's own +Y. */
export function movePlace(rows: Float64Array, at: number, move: Float64Array): void {
  translatePlace(rows, at, move);
  if (move[3] === 0) return;
  const q = at + PLACE.rotation;
  const x = rows[q];
  const y = rows[q + 1];
  const z = rows[q + 2];
  const w = rows[q + 3];
  // One Newton step keeps the length at 1 over any number of turns.
  const norm = 1.5 - 0.5 * (x * x + y * y + z * z + w * w);
  const sine = Math.sin(move[3] / 2) * norm;
  const cosine = Math.cos(move[3] / 2) * norm;
  rows[q] = x * cosine - z * sine;
  rows[q + 1] = y * cosine + w * sine;
  rows[q + 2] = z * cosine + x * sine;
  rows[q + 3] = w * cosine - y * sine;
}

export class Places {
  /** A `PLACE` row per slot. */
  rows = new Float64Array(0);
  readonly table = new RowTable(TRANSFORM.words);

  constructor(private readonly clock: Clock) {}

  add(slot: number): void {
    this.rows = grown(this.rows, (slot + 1) * PLACE.size);
    this.table.reserve(slot + 1);
    resetPlace(this.rows, slot * PLACE.size);
  }

  /** Applies a move to a row, and tells the GPU. */
  move(slot: number, move: Float64Array): void {
    if (move[3] === 0) {
      translatePlace(this.rows, slot * PLACE.size, move);
      this.publishPosition(slot);
    } else {
      movePlace(this.rows, slot * PLACE.size, move);
      this.publish(slot);
    }
  }

  /** Copies a row to the GPU's table, as of now. */
  publish(slot: number): void {
    const { rows } = this;
    const { f32 } = this.table;
    const from = slot * PLACE.size;
    const to = slot * TRANSFORM.words;
    f32[to + TRANSFORM.scale] = rows[from + PLACE.scale];
    for (let i = 0; i < 4; i++) f32[to + TRANSFORM.rotation + i] = rows[from + PLACE.rotation + i];
    this.publishPosition(slot);
  }

  private publishPosition(slot: number): void {
    const { rows, table } = this;
    const { f32 } = table;
    const from = slot * PLACE.size;
    const to = slot * TRANSFORM.words;
    const x = rows[from];
    const y = rows[from + 1];
    const z = rows[from + 2];
    f32[to + TRANSFORM.position] = x;
    f32[to + TRANSFORM.position + 1] = y;
    f32[to + TRANSFORM.position + 2] = z;
    f32[to + TRANSFORM.positionRemainder] = x - Math.fround(x);
    f32[to + TRANSFORM.positionRemainder + 1] = y - Math.fround(y);
    f32[to + TRANSFORM.positionRemainder + 2] = z - Math.fround(z);
    table.u32[to + TRANSFORM.stamp] = this.clock.stamp;
    table.touch(slot);
  }
}
