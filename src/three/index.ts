export type { LodLevel, LodOption, SimplifyOptions } from '../geometry/index.js';
export type { FollowOptions } from '../adapter-support/joint-tracker.js';
export { characterFromObject } from './convert/character-from-object.js';
export { createCrowdObject, type CrowdObject, type CrowdObjectOptions } from './crowd-object.js';
export { characterColor, characterCurve, characterVariant } from './named-nodes.js';
export { characterSlot, characterTint, characterUserData, isPartHidden } from './nodes.js';
export { rendererDevice } from './renderer-device.js';
export { storageBufferOf } from './storage-buffer.js';
