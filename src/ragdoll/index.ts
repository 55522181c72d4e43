export type { RagdollBodyOptions, RagdollFitOptions, RagdollLimitOptions } from './fit/options.js';
export type { RagdollBody, RagdollLimit, RagdollModel } from './model.js';
export type { RagdollEvent, RagdollEventType, RagdollListener } from './events.js';
export { explode, type Explosion, type Thrown } from './explode.js';
export type { Hit } from './hits.js';
export { ragdoll } from './ragdoll.js';
export type { RagdollCounts, Ragdolls, StartOptions } from './ragdolls.js';
export type { RagdollOptions } from './setup.js';
