import { controlGraph, controlledCharacter, populate, startGame } from '../controlled-crowd.js';
import { timeMainThread } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures:
    "three.js's main-thread time per character over ours: a full graph, over 600 x 600 m with default LOD",
  target: { atLeast: 2000 },
  run: ({ device }) =>
    timeMainThread(
      device,
      { character: controlledCharacter(), graph: controlGraph(), rootMotion: true },
      (crowd) => startGame(crowd, populate(crowd)),
    ),
} satisfies Scenario;
