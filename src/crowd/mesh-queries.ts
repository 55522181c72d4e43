// The entry to the code that reads a character's skinned triangles.
export { skinVertices } from '../gpu/readback/vertex-skinner.js';
export { pick } from './picking.js';
