import { timeControlledCrowd } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures:
    "three.js's main-thread time per character over ours: a full graph, over 600 x 600 m with default LOD",
  target: { atLeast: 2000 },
  run: ({ device }) => timeControlledCrowd(device, {}),
} satisfies Scenario;
