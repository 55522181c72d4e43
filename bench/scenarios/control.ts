import { timeControlledCrowd } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures: "three.js's main-thread time per character over ours: a full graph, all ticked every frame",
  target: { atLeast: 400 },
  run: ({ device }) => timeControlledCrowd(device, { tickRate: false }),
} satisfies Scenario;
