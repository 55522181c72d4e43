export { PhalanxError, type PhalanxErrorCode } from './common/errors.js';
export * from './assets/index.js';
export * from './import/index.js';
export * from './retarget/index.js';
export * from './graph/index.js';
export * from './control/index.js';
export * from './modifiers/index.js';
export * from './crowd/index.js';
