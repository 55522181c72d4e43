// The entry to the code that turns what was read back into joints, vertices, counts and hits.
export { readJointMatrices } from '../gpu/readback/read-record.js';
export { skinVertices } from '../gpu/readback/vertex-skinner.js';
export { sumCounts } from '../gpu/readback/visibility-counts.js';
export { pick } from './picking.js';
