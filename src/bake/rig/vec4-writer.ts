/** Builds the content of an `array<vec4u>` out of integers and floats. */
export class Vec4Writer {
  readonly words: number[] = [];

  integers(values: Iterable<number>): this {
    for (const value of values) this.words.push(value);
    return this;
  }

  floats(values: ArrayLike<number>): this {
    return this.integers(new Uint32Array(Float32Array.from(values).buffer));
  }

  /** The top three rows of a column-major 4x4. */
  affine(matrix: ArrayLike<number>): this {
    for (let row = 0; row < 3; row++) this.floats([0, 4, 8, 12].map((column) => matrix[column + row]));
    return this;
  }

  /** Pads to a whole vec4, and returns how many there are. */
  align(): number {
    while (this.words.length % 4 !== 0) this.words.push(0);
    return this.words.length / 4;
  }
}
