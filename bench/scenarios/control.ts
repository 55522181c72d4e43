import { controlGraph, controlledCharacter, populate, startGame } from '../controlled-crowd.js';
import { timeMainThread } from '../main-thread.js';
import type { Scenario } from '../scenario.js';

export default {
  measures: "three.js's main-thread time per character over ours: a full graph, all ticked every frame",
  target: { atLeast: 400 },
  run: ({ device }) =>
    timeMainThread(
      device,
      { character: controlledCharacter(), graph: controlGraph(), rootMotion: true, tickRate: false },
      (crowd) => startGame(crowd, populate(crowd)),
    ),
} satisfies Scenario;
