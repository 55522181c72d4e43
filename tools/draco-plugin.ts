import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Plugin } from 'vite';

const NOTICE =
  '/*! Draco decoder, (c) The Draco Authors, Apache License 2.0. Changed: its file reading is removed. */';

/**
 * Builds Draco's decoder into the library, as an ES module. The package's own entry also holds the encoder and
 * requires node:fs, which users' bundlers would warn about or refuse. We hand the decoder its WebAssembly.
 */
export function dracoPlugin(): Plugin {
  const id = '\0draco-decoder';
  return {
    name: 'phalanx-draco',
    enforce: 'pre',
    resolveId: (source) => (source === 'draco3dgltf' ? id : undefined),
    load(wanted) {
      if (wanted !== id) return undefined;
      const path = createRequire(import.meta.url).resolve('draco3dgltf/draco_decoder_gltf_nodejs.js');
      let code = readFileSync(path, 'utf8');
      for (const nodeOnly of [/require\("node:fs"\)/, /__dirname/, /^typeof exports===.*/m]) {
        if (!nodeOnly.test(code)) this.error(`draco3dgltf no longer has ${nodeOnly}. Update this plugin.`);
        code = code.replace(nodeOnly, 'undefined');
      }
      return `${NOTICE}\n${code}\nexport default { createDecoderModule: DracoDecoderModule };`;
    },
  };
}
