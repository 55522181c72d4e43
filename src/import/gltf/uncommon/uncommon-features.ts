// The entry to the code for what many glTF files lack. `GltfJson.uncommon` fetches it for a file that needs it.
export { orderKeys } from '../rearrange-keys.js';
export { checkExtensions } from './extensions.js';
export { decompose } from './matrices.js';
export { morphCountOf, morphTracks, nameMorphs, readMorphTargets } from './morphs.js';
export { chooseScene } from './scenes.js';
export { applySparse } from './sparse.js';
