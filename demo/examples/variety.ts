import { clip, oneShot, randomChoice, stateMachine, type Crowd } from 'phalanx-gpu';
import { RED, TEAL } from '../shared/colors.js';
import { button, slider } from '../shared/controls.js';
import { loadActor } from '../shared/models/moves.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, run } = await createStage({ yaw: 0.35, distance: 9 });
const character = await loadActor();

async function createSquad(
  isVaried: boolean,
): Promise<{ crowd: Crowd; ids: Uint32Array; isVaried: boolean }> {
  const variety = isVaried ? { randomStart: true, speedSpread: 0.12 } : {};
  const body = stateMachine({
    fade: 0.25,
    states: { charge: clip('run', variety), halt: clip('idle', variety) },
  });
  const salute = isVaried ? randomChoice(['cheer', 'wave']) : clip('cheer');
  const graph = oneShot('arm', body, salute, {
    fadeIn: 0.2,
    fadeOut: 0.3,
    mask: { subtrees: ['RightShoulder'] },
  });
  const crowd = await engine.createCrowd({ character, graph });
  await renderer.add(crowd);
  const left = isVaried ? 0.8 : -3;
  const position = [0, 1, 2].flatMap((row) =>
    [0, 1, 2].flatMap((file) => [left + file * 1.1, 0, 1 - row * 1.4]),
  );
  const ids = crowd.spawnMany(9, { position });
  crowd.setTint(ids, isVaried ? TEAL : RED);
  return { crowd, ids, isVaried };
}

// Both squads get the same orders. The red one has no variety.
const squads = [await createSquad(false), await createSquad(true)];
let longestDelay = 0;
slider('Random delay', 0, 2, 0.6, (seconds) => (longestDelay = seconds));

function travel(state: string): void {
  for (const { crowd, ids, isVaried } of squads)
    crowd.travel(ids, state, { randomDelay: isVaried ? longestDelay : 0 });
}

/** Without a clip, the graph's own shot plays. */
function fire(name?: string): void {
  for (const { crowd, ids, isVaried } of squads)
    crowd.oneShot('arm').fire(ids, { clip: name, randomDelay: isVaried ? longestDelay : 0 });
}

button('Halt', () => travel('halt'));
button('Charge', () => travel('charge'));
button('Salute', () => fire());
button('Slash', () => fire('slash'));

await run();
