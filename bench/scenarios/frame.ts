import type { Scenario } from '../scenario.js';

export default {
  measures: "whole frames of 2,000 characters, two clips blended and drawn; three.js's SkinnedMesh",
  target: { atLeast: 3 },
  needs: { browser: true },
  // Imported here because the renderers need a page as soon as they load.
  run: async ({ device }) => (await import('../frame/race.js')).raceWholeFrames(device),
} satisfies Scenario;
