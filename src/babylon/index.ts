export type { LodLevel, LodOption, SimplifyOptions, SkinningOptions } from '../geometry/index.js';
export type { FollowOptions } from '../adapter-support/joint-tracker.js';
export type { OverlayOptions } from '../adapter-support/overlay/overlay-options.js';
export { createCrowdMesh, type CrowdMesh, type CrowdMeshOptions } from './crowd-mesh.js';
export type { CrowdOverlay, HighlightOptions } from './crowd-overlay.js';
export { engineDevice } from './engine-device.js';
