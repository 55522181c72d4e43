// The one way into the code of graphs, which is fetched only for crowds that have one.
export { compileGraph } from './compile-graph.js';
export { OneShot } from './handles/one-shot.js';
export { Parameter } from './handles/parameter.js';
export { StateMachine, Transition } from './handles/state-machine.js';
export { TimeSeek } from './handles/time-seek.js';
export { version1Graph } from './snapshot/version-1-graph.js';
