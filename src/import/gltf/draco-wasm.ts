// The library build turns this into a data URL, so that no bundler has a file to find or copy. It is a module
// of its own so that it is fetched only for a Draco file.
export const DRACO_WASM_URL = new URL(
  '../../../node_modules/draco3dgltf/draco_decoder_gltf.wasm',
  import.meta.url,
);
