// The entry to the code of graphs, which is downloaded only for a crowd that has a graph.
export { compileGraph } from '../graph/compile/compile-graph.js';
export { OneShot } from './commands/one-shot.js';
export { Parameter } from './commands/parameter.js';
export { StateMachine, Transition } from './commands/state-machine.js';
export { TimeSeek } from './commands/time-seek.js';
export { version1Graph } from './snapshot/version-1-graph.js';
