/** The components of a vector, a quaternion or a matrix. */
export type Numbers = Float64Array | Float32Array | number[];
