export type { LodLevel, LodOption, SimplifyOptions, SkinningOptions } from '../geometry/index.js';
export type { Camera, CameraInput } from './camera.js';
export type { DebugLines } from './debug-lines.js';
export type { Outline, OutlineOptions } from './outline.js';
export type { RenderTarget } from './output.js';
export type { RendererOptions, ShadowOptions } from './renderer-options.js';
export { createRenderer, type AddCrowdOptions, type Renderer } from './renderer.js';
export type { GroundOptions, SceneryInput, SceneryOptions, SkyOptions, SunOptions } from './scenery.js';
