// The entry to the code of graphs, which is downloaded only for a crowd that has a graph.
export { compileGraph } from '../graph/compile/compile-graph.js';
export { hasLocomotion } from '../graph/structure.js';
export { rebasedClip } from './clips/additive-clip.js';
export { markerPhasesOf } from './clips/marker-phases.js';
export { createHandles } from './commands/graph-handles.js';
export { watchGroundSpeed } from './movement/speed-watcher.js';
export { createReweigher } from './reweigh/reweigher.js';
export { matchState } from './snapshot/match-state.js';
export { version1Graph } from './snapshot/version-1-graph.js';
