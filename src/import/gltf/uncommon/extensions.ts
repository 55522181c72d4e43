import { quote } from '../../load-job.js';
import type { GltfJson } from '../gltf-json.js';

/** Extensions that are read, or that do not matter for a character. */
const KNOWN_EXTENSIONS = new RegExp(
  '^(KHR_(draco_mesh_compression|mesh_quantization|meshopt_compression|texture_(transform|basisu)|animation_pointer|' +
    'accessor_float64|lights_punctual|node_visibility|xmp|xmp_json_ld|' +
    'materials_(unlit|emissive_strength|pbrSpecularGlossiness))|' +
    'EXT_(meshopt_compression|texture_webp|texture_avif)|VRM|' +
    'VRMC_(vrm|vrm_animation|springBone|springBone_extended_collider|node_constraint|materials_mtoon))$',
);
/** The character moves correctly without these, even where a file lists them as required. */
const COSMETIC_EXTENSIONS = /^[A-Z]+_(materials|texture|lights)_/;

/** Refuses a file that needs an unknown extension, and warns of one that it only uses. */
export function checkExtensions({ job, extensionsUsed, extensionsRequired }: GltfJson): void {
  const required = new Set(extensionsRequired);
  for (const extension of new Set([...extensionsUsed, ...required])) {
    if (KNOWN_EXTENSIONS.test(extension)) continue;
    if (required.has(extension) && !COSMETIC_EXTENSIONS.test(extension)) {
      const problem = `it requires the extension ${quote(extension)}, which cannot be read. Export it without.`;
      throw job.error('invalid-file', problem);
    }
    job.warn(`The extension ${quote(extension)} is not supported, and was ignored.`);
  }
}
