// How to stand a model of any size, units or origin on the stage.
import type { Crowd } from 'phalanx-gpu';

export interface Fit {
  /** The model's longest side, in its own units. */
  readonly modelSize: number;
  readonly scale: number;
  /** Where its origin goes, so that it stands on the middle of the ground. */
  readonly position: readonly number[];
  /** The sides of its box on the stage, in metres. */
  readonly sides: readonly number[];
}

/** In metres. A model between `min` and `max` keeps its size, and any other is scaled to `usual`. */
const SIZE = { min: 0.6, max: 5, usual: 1.8 };

/** Measures a character that stands unscaled at the origin, by its vertices, or by its joints if it has none. */
export async function measureFit(crowd: Crowd, id: number): Promise<Fit> {
  crowd.engine.pose();
  const hasMeshes = crowd.character.meshes.length > 0;
  const numbers = await (hasMeshes ? crowd.readVertices(id) : crowd.readJoints(id));
  const [first, stride] = hasMeshes ? [0, 3] : [12, 16];
  const bounds = [0, 1, 2].map((axis) => {
    let [min, max] = [Infinity, -Infinity];
    for (let at = first + axis; at < numbers.length; at += stride) {
      if (!Number.isFinite(numbers[at])) continue;
      min = Math.min(min, numbers[at]);
      max = Math.max(max, numbers[at]);
    }
    return min <= max ? { min, side: max - min } : { min: 0, side: 0 };
  });
  const modelSize = Math.max(...bounds.map(({ side }) => side)) || 1;
  const scale = modelSize >= SIZE.min && modelSize <= SIZE.max ? 1 : SIZE.usual / modelSize;
  // A character that was made to stand at its origin is left there, though one foot may be in the air.
  const position = bounds
    .map(({ min, side }, axis) => (axis === 1 ? min : min + side / 2))
    .map((offset) => (Math.abs(offset) < modelSize * 0.1 ? 0 : -offset * scale));
  return { modelSize, scale, position, sides: bounds.map(({ side }) => Math.max(side * scale, 0.2)) };
}
