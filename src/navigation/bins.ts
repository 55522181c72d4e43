const EMPTY: readonly number[] = [];

/** A grid of square bins, seen from above. Each lists the triangles or segments that come near it. */
export class Bins {
  /** Entries in all the lists. */
  entries = 0;
  private readonly lists: (number[] | undefined)[];

  /** @param margin An item is listed in every bin that it comes this close to, along x and z. */
  constructor(
    readonly minX: number,
    readonly minZ: number,
    readonly size: number,
    readonly columns: number,
    readonly rows: number,
    private readonly margin: number,
  ) {
    this.lists = new Array<number[] | undefined>(columns * rows).fill(undefined);
  }

  list(column: number, row: number): readonly number[] {
    const isInside = column >= 0 && column < this.columns && row >= 0 && row < this.rows;
    return (isInside && this.lists[row * this.columns + column]) || EMPTY;
  }

  at(x: number, z: number): readonly number[] {
    return this.list(Math.floor((x - this.minX) / this.size), Math.floor((z - this.minZ) / this.size));
  }

  /**
   * Lists `item` wherever a triangle lies. For a segment, repeat a vertex. Returns the number of bins.
   *
   * @param a The offset of a vertex's xyz in `positions`, as are `b` and `c`.
   */
  add(item: number, positions: ArrayLike<number>, a: number, b: number, c: number): number {
    const { minX, minZ, size, margin, columns } = this;
    const lowZ = Math.min(positions[a + 2], positions[b + 2], positions[c + 2]);
    const highZ = Math.max(positions[a + 2], positions[b + 2], positions[c + 2]);
    const lastRow = Math.min(Math.floor((highZ + margin - minZ) / size), this.rows - 1);
    const before = this.entries;
    for (let row = Math.max(Math.floor((lowZ - margin - minZ) / size), 0); row <= lastRow; row++) {
      const from = minZ + row * size - margin;
      const to = from + size + 2 * margin;
      range[0] = Infinity;
      range[1] = -Infinity;
      widenRange(positions, a, b, from, to);
      widenRange(positions, b, c, from, to);
      widenRange(positions, c, a, from, to);
      const last = Math.min(Math.floor((range[1] + margin - minX) / size), columns - 1);
      for (
        let column = Math.max(Math.floor((range[0] - margin - minX) / size), 0);
        column <= last;
        column++
      ) {
        (this.lists[row * columns + column] ??= []).push(item);
        this.entries++;
      }
    }
    return this.entries - before;
  }
}

/** The least and the greatest x of a triangle within one row. */
const range = /* @__PURE__ */ new Float64Array(2);

/** Widens `range` by the part of the edge from `a` to `b` whose z is between `from` and `to`. */
function widenRange(positions: ArrayLike<number>, a: number, b: number, from: number, to: number): void {
  const az = positions[a + 2];
  const bz = positions[b + 2];
  if (Math.max(az, bz) < from || Math.min(az, bz) > to) return;
  const slope = az === bz ? 0 : (positions[b] - positions[a]) / (bz - az);
  const ax = positions[a] + slope * (Math.min(Math.max(az, from), to) - az);
  const bx = positions[b] + slope * (Math.min(Math.max(bz, from), to) - bz);
  range[0] = Math.min(range[0], ax, bx);
  range[1] = Math.max(range[1], ax, bx);
}
