import type { BlendSpace } from '../blend-space.js';

/** Three corners of the present triangle, and three of the triangle to which a smoothed position is heading. */
export const MAX_ACTIVE = 6;

/** The inputs of a blend that have weight or are gaining it, for one or more positions. Each position has a row of cells. */
export class ActiveInputs {
  /** By cell. A row starts at its number times `MAX_ACTIVE`. */
  readonly inputs: Int32Array;
  readonly weights: Float64Array;
  readonly slopes: Float64Array;
  /** By row: how many cells are in use, and the cell of the heaviest input. */
  readonly counts: Int32Array;
  readonly dominant: Int32Array;

  constructor(
    private readonly space: BlendSpace,
    rows: number,
  ) {
    this.inputs = new Int32Array(rows * MAX_ACTIVE);
    this.weights = new Float64Array(rows * MAX_ACTIVE);
    this.slopes = new Float64Array(rows * MAX_ACTIVE);
    this.counts = new Int32Array(rows);
    this.dominant = new Int32Array(rows);
  }

  /** Fills a row for a position that stands still. */
  weigh(row: number, x: number, y: number): void {
    const { space, inputs, weights, slopes } = this;
    const { corners, weights: cornerWeights } = space;
    const first = row * MAX_ACTIVE;
    let cell = first;
    let dominant = first;
    let maxWeight = 0;
    space.weigh(x, y);
    for (let corner = 0; corner < 3; corner++) {
      const weight = cornerWeights[corner];
      if (weight === 0) continue;
      inputs[cell] = corners[corner];
      weights[cell] = weight;
      slopes[cell] = 0;
      if (weight > maxWeight || (weight === maxWeight && inputs[cell] < inputs[dominant])) {
        maxWeight = weight;
        dominant = cell;
      }
      cell++;
    }
    this.counts[row] = cell - first;
    this.dominant[row] = dominant;
  }

  /** Gives a weighed row the slopes that lead to another position's weights in some seconds. */
  addSlopes(row: number, nextX: number, nextY: number, seconds: number): void {
    const { space, inputs, weights, slopes, counts } = this;
    const { corners, weights: cornerWeights } = space;
    const first = row * MAX_ACTIVE;
    space.weigh(nextX, nextY);
    for (let cell = first; cell < first + counts[row]; cell++) slopes[cell] = -weights[cell] / seconds;
    for (let corner = 0; corner < 3; corner++) {
      if (cornerWeights[corner] === 0) continue;
      const cell = this.cellOf(row, corners[corner]);
      if (cell === first + counts[row]) {
        counts[row]++;
        inputs[cell] = corners[corner];
        weights[cell] = 0;
      }
      slopes[cell] = (cornerWeights[corner] - weights[cell]) / seconds;
    }
  }

  /** The input's cell, or the row's first free cell if the input is not active. */
  cellOf(row: number, input: number): number {
    let cell = row * MAX_ACTIVE;
    const end = cell + this.counts[row];
    while (cell < end && this.inputs[cell] !== input) cell++;
    return cell;
  }
}
