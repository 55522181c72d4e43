export type { RagdollBodyOptions, RagdollFitOptions, RagdollLimitOptions } from './fit/options.js';
export type { RagdollBody, RagdollLimit, RagdollModel } from './model.js';
