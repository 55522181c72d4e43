// What the three renderers share. Not an entry point.
export type { Batch } from './batch.js';
export { checkVertexStorage } from './check-device.js';
export type { CrowdGeometry } from './crowd-geometry.js';
export { DrawArguments } from './draw-arguments.js';
export { BUFFER, STAGE, TEXTURE } from './gpu-flags.js';
export { holdGeometry, type GeometryHold } from './hold-geometry.js';
export type { LodLevel, LodOption, SimplifyOptions } from './lod-options.js';
