import { timeControlledCrowd } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures: '`control` with the default tick rate, so that far characters tick less often',
  counts: [100_000],
  run: (context) => timeControlledCrowd(context, {}),
} satisfies Scenario;
