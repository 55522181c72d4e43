export type { VisibilityCounts } from '../gpu/readback/visibility-counts.js';
export type { View, ViewInput } from '../gpu/views.js';
export type {
  CrowdDrawing,
  DrawList,
  DrawnJoint,
  DrawPage,
  MeshAttributes,
  MeshLevel,
  MeshLod,
  VertexData,
} from './crowd-drawing.js';
export type { ModifierHandle } from './crowd-modifiers.js';
export type { AnimationLodOptions, CrowdLimits, CrowdOptions } from './crowd-options.js';
export type { AttachOptions, Crowd, Member, ReadJointsOptions } from './crowd.js';
export type { PickInput, PickQuery } from './pick-query.js';
export type { PickHit } from './picking.js';
export type { EngineReset } from './engine-snapshot.js';
export type { EngineStats } from './engine-stats.js';
export { createEngine, type Engine, type EngineOptions, type PoseOptions } from './engine.js';
export { boundsOf, readBounds, type Bounds } from './bounds.js';
export { pickAmong, type CrowdPickHit } from './pick-among.js';
