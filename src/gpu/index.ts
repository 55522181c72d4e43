// The GPU side of a crowd, with its shaders. An engine fetches it while the page waits for its device and its models.
export { CrowdGpu } from './crowd-gpu.js';
export { PoseReader } from './readback/pose-reader.js';
export { readCounts } from './readback/read-counts.js';
