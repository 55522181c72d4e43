// Vectors, quaternions (xyzw) and column-major matrices, in double precision. gl-matrix does the arithmetic.
//
// gl-matrix allocates 32-bit arrays unless a global setting is changed, so these modules allocate for it: each function
// writes to its optional last argument, `out`, or else to a new Float64Array. `out` may also be an input.
export * as mat4d from './mat4.js';
export * as quatd from './quat.js';
export * as vec3d from './vec3.js';
export * as vec4d from './vec4.js';
