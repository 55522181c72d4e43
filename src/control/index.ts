export type { ControllerOptions, PlayOptions } from './crowd-controller.js';
export type { Ids } from './roster.js';
export type { Transform } from './transform.js';
