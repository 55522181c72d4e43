// Everything that the adapter needs of Babylon.js and that Babylon.js does not promise.
import type { DataBuffer } from '@babylonjs/core/Buffers/dataBuffer.js';
import type { StorageBuffer } from '@babylonjs/core/Buffers/storageBuffer.js';
import type { AbstractEngine } from '@babylonjs/core/Engines/abstractEngine.js';
import type { WebGPUEngine } from '@babylonjs/core/Engines/webgpuEngine.js';
import type { Effect } from '@babylonjs/core/Materials/effect.js';
import type { MaterialDefines } from '@babylonjs/core/Materials/materialDefines.js';
import type { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import { SubMesh } from '@babylonjs/core/Meshes/subMesh.js';
import { WebGPUDataBuffer } from '@babylonjs/core/Meshes/WebGPU/webgpuDataBuffer.js';
import { checkVersion, missingFeature } from '../adapter-support/versions.js';
import { PhalanxError } from '../common/errors.js';

const wrappers = new WeakMap<GPUBuffer, DataBuffer>();

/** Throws 'unsupported' unless the adapter can draw with the release of Babylon.js that made this engine. */
export function checkBabylon(operation: string, engine: AbstractEngine): void {
  // AbstractEngine is not imported, since releases before 7 lack its file and would fail before this check.
  const installed = (engine.constructor as typeof AbstractEngine).Version;
  const versions = { name: 'Babylon.js', installed, oldest: '9.37', range: '@babylonjs/core@>=9.37.0' };
  checkVersion(operation, versions);
  if (!SubMesh.prototype.setIndirectDrawBuffer)
    throw missingFeature(operation, versions, 'SubMesh.setIndirectDrawBuffer');
  if (!Mesh.prototype._processRendering) throw missingFeature(operation, versions, 'Mesh._processRendering');
}

export function deviceOf(operation: string, engine: AbstractEngine): GPUDevice {
  if (!engine.isWebGPU) {
    throw new PhalanxError(
      'unsupported',
      `${operation}: Babylon.js is drawing with WebGL, and a crowd needs WebGPU. Make the scene on a WebGPUEngine.`,
    );
  }
  const device = (engine as WebGPUEngine)._device;
  if (device) return device;
  throw new PhalanxError(
    'invalid-state',
    `${operation}: the WebGPUEngine has no device yet. Await its initAsync().`,
  );
}

/** One of our buffers as Babylon.js reads it, with no copy. It is in none of the lists that Babylon.js destroys. */
function wrapBuffer(buffer: GPUBuffer): DataBuffer {
  if (!wrappers.has(buffer)) wrappers.set(buffer, new WebGPUDataBuffer(buffer, buffer.size));
  return wrappers.get(buffer) as DataBuffer;
}

export function bindStorage(engine: AbstractEngine, name: string, buffer: GPUBuffer): void {
  (engine as WebGPUEngine).setStorageBuffer(name, { getBuffer: () => wrapBuffer(buffer) } as StorageBuffer);
}

/** Replaces each of a mesh's draws, in every kind of pass. `replacement` may call `draw` any number of times. */
export function interceptDraws(
  mesh: Mesh,
  replacement: (subMesh: SubMesh, effect: Effect, draw: () => void) => void,
): void {
  const draw = mesh._processRendering.bind(mesh);
  mesh._processRendering = (source, subMesh, effect, ...rest) => {
    replacement(subMesh, effect, () => draw(source, subMesh, effect, ...rest));
    return mesh;
  };
  // A mesh with an observer is never replayed from a recording of an earlier frame's draw.
  mesh.onBeforeDrawObservable.add(() => undefined);
}

/**
 * Draws a sub-mesh once for each of some offsets into an indirect buffer.
 *
 * Babylon.js binds everything again for each draw, which costs several times the draw itself. So when its first draw
 * reaches the render pass, the others are made right there. Where it records into a bundle instead, it makes them all.
 */
export function drawIndirect(
  subMesh: SubMesh,
  indirect: GPUBuffer,
  offsets: readonly number[],
  draw: () => void,
): void {
  const engine = subMesh.getMesh().getEngine() as WebGPUEngine;
  const drawAt = (offset: number): void => {
    subMesh.setIndirectDrawBuffer(wrapBuffer(indirect), offset, engine.currentRenderPassId);
    draw();
  };
  const pass = offsets.length > 1 ? engine._getCurrentRenderPass?.() : undefined;
  if (!pass) return offsets.forEach(drawAt);

  const { drawIndexedIndirect } = pass;
  let hasDrawnAll = false;
  pass.drawIndexedIndirect = (buffer, offset) => {
    const isOurs = buffer === indirect && offset === offsets[0];
    hasDrawnAll ||= isOurs;
    for (const each of isOurs ? offsets : [offset]) drawIndexedIndirect.call(pass, buffer, each);
  };
  try {
    drawAt(offsets[0]);
  } finally {
    pass.drawIndexedIndirect = drawIndexedIndirect;
  }
  if (!hasDrawnAll) offsets.slice(1).forEach(drawAt);
}

/** Fits a CascadedShadowGenerator's cascades to the camera now, as it will when it draws. */
export function fitCascades(generator: object): void {
  const cascaded = generator as {
    _breaksAreDirty?: boolean;
    _splitFrustum?(): void;
    _computeMatrices?(): void;
  };
  if (cascaded._breaksAreDirty) cascaded._splitFrustum?.();
  cascaded._computeMatrices?.();
}

/**
 * Adds to a plugin's fragment code what ShadowDepthWrapper needs in WGSL. The wrapper leaves out the declarations of a
 * point light's shadow and keeps the pre-pass's outputs, and either fault stops the shader from compiling.
 */
export function mendShadowShader(codeByPoint: Record<string, string>): Record<string, string> {
  const declarations = '#ifdef SM_FLOAT\n#include<shadowMapFragmentExtraDeclaration>\n#endif\n';
  return {
    ...codeByPoint,
    CUSTOM_FRAGMENT_DEFINITIONS: codeByPoint.CUSTOM_FRAGMENT_DEFINITIONS + declarations,
    '!#ifdef PREPASS\\b': '#if defined(PREPASS) && !defined(SM_FLOAT)',
  };
}

/**
 * Where the standard and PBR fragment shaders read a material's factors, before any texture, and a texture's uv.
 * Each is a plugin's injection point: a regular expression after a `!`. Babylon.js adds a line break to the
 * replacement, and then drops a semicolon that is alone on its line, so `pbrEmissive` takes that in too.
 */
export const SHADER_READS = {
  baseColor: String.raw`!(?<=albedoOpacityBlock\(\s*|var diffuseColor: vec3f=|var alpha: f32=)uniforms\.v(Albedo|Diffuse)Color`,
  pbrEmissive: String.raw`!(?<=var finalEmissive: vec3f=)(uniforms\.vEmissiveColor);`,
  uv: String.raw`!(?<=SamplerSampler,)fragmentInputs\.v\w+UV`,
};

/** The other plugins of a plugin's material, Babylon.js's own included. */
export function otherPlugins(plugin: MaterialPluginBase): MaterialPluginBase[] {
  const { _pluginManager } = plugin as unknown as { _pluginManager: { _plugins: MaterialPluginBase[] } };
  return _pluginManager._plugins.filter((other) => other !== plugin);
}

/** The injection point where the standard and PBR vertex shaders have `finalWorld`, with bones and instances in it. */
export const BEFORE_WORLD_POSITION = '!var worldPos: vec4f=';

/** Gives a shader the mesh's uvs, even if the material has no texture of its own. */
export function needUvs(defines: MaterialDefines): void {
  defines._needUVs = true;
}

/** Gives a shader the mesh's normals, even if the material is unlit. */
export function needNormals(defines: MaterialDefines): void {
  defines._needNormals = true;
}
