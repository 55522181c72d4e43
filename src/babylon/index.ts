export type { LodLevel, LodOption, SimplifyOptions } from '../drawing/index.js';
export type { FollowOptions } from '../hosts/joint-tracker.js';
export { createCrowdMesh, type CrowdMesh, type CrowdMeshOptions } from './crowd-mesh.js';
export { engineDevice } from './engine-device.js';
