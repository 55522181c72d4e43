// The entry to the code of root motion, which is downloaded only for a crowd that has root motion.
export { RootMotionExtractor } from '../root-motion/root-motion-extractor.js';
export { MotionIntegrator } from './motion/motion-integrator.js';
export { findMotionWarnings } from './motion/motion-warnings.js';
export { RootMotionAccumulator } from './motion/root-motion-accumulator.js';
export { SavedMotion, writeMotion } from './snapshot/saved-motion.js';
