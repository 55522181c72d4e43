import { timeControlledCrowd } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures: 'main thread: a full graph, all ticked, 1% given input; three.js blending two clips',
  target: { atLeast: 400 },
  counts: [100_000, 1_000_000],
  run: (context) => timeControlledCrowd(context, { tickRate: false }),
} satisfies Scenario;
