import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import type { Crowd } from '../index.js';

const MAX_PER_FRAME = 4096;

/**
 * A box around a crowd, in its own space, for Babylon.js to fit shadows to. A large crowd is measured over several
 * frames, and the box covers the last complete round of measuring and the round in progress.
 */
export class CrowdBounds {
  readonly min = new Vector3();
  readonly max = new Vector3();
  private readonly round = { min: new Vector3(), max: new Vector3() };
  private waiting: Uint32Array = new Uint32Array(0);

  constructor(private readonly crowd: Crowd) {}

  measure(): void {
    const { crowd, round } = this;
    if (this.waiting.length === 0) {
      this.waiting = crowd.ids();
      round.min.setAll(Infinity);
      round.max.setAll(-Infinity);
    }
    const position = [0, 0, 0];
    for (const id of this.waiting.subarray(0, MAX_PER_FRAME)) {
      // An attachment's position counts from its socket, and its parent's box covers it.
      if (!crowd.has(id) || crowd.drawing.isAttached(id)) continue;
      const [x, y, z] = crowd.position(id, position);
      const reach = crowd.drawing.size * Math.abs(crowd.scale(id));
      round.min.minimizeInPlaceFromFloats(x - reach, y - reach, z - reach);
      round.max.maximizeInPlaceFromFloats(x + reach, y + reach, z + reach);
    }
    this.waiting = this.waiting.subarray(MAX_PER_FRAME);
    if (round.min.x === Infinity) return;
    if (this.waiting.length === 0) {
      this.min.copyFrom(round.min);
      this.max.copyFrom(round.max);
    } else {
      this.min.minimizeInPlace(round.min);
      this.max.maximizeInPlace(round.max);
    }
  }
}
