// The entry to the code that turns poses that were read back into joints, vertices and hits.
export { readJointMatrices } from '../gpu/readback/read-record.js';
export { skinVertices } from '../gpu/readback/vertex-skinner.js';
export { pick } from './picking.js';
