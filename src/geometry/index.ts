// `phalanx-gpu/geometry`: a crowd's triangles at every mesh LOD, merged by material, for any renderer.
export { JOINTS_WGSL } from '../adapter-support/overlay/joints-wgsl.js';
export { acquireGeometry, type GeometryLease, type GeometryOptions } from './acquire-geometry.js';
export type { Batch } from './batch.js';
export { createBatchDraws, type BatchDrawPage, type BatchDraws } from './batch-draws.js';
export type { CrowdGeometry } from './crowd-geometry.js';
export type { LodLevel, LodOption, SimplifyOptions } from './lod-options.js';
export type { SkinningOptions } from './skinning-options.js';
export { packBatch, type PackedBatch, type PackedVertices } from './pack-batch.js';
