export type { LodLevel, LodOption, SimplifyOptions } from '../geometry/index.js';
export type { FollowOptions } from '../adapter-support/joint-tracker.js';
export { createCrowdMesh, type CrowdMesh, type CrowdMeshOptions } from './crowd-mesh.js';
export { engineDevice } from './engine-device.js';
