import {
  addEvents,
  blend2,
  clip,
  footPlacement,
  locomotion,
  lookAt,
  oneShot,
  stateMachine,
} from 'phalanx-gpu';
import { createAgents, NEUTRAL_TEAM } from 'phalanx-gpu/agents';
import { BLUE, GOLD, RED } from '../shared/colors.js';
import { button, toggle } from '../shared/controls.js';
import { onBoxDrag } from '../shared/gestures.js';
import { loadActor } from '../shared/models/moves.js';
import { createSword } from '../shared/models/props.js';
import { element } from '../shared/page.js';
import { chooseQuality } from '../shared/quality.js';
import { createStage } from '../shared/stage.js';

const { engine, renderer, setDistance, viewProjection, handle, run } = await createStage({
  distance: 20,
  pitch: 0.55,
});
const { startCount: count, triangleBudget } = chooseQuality(engine.device);
const character = await loadActor();
character.clips.set('slash', addEvents(character.clips.get('slash'), [{ name: 'hit', time: 0.5 }]));

// Only the arm strikes, so the legs stay with the locomotion node, and the agent can still move.
const mask = { subtrees: ['RightShoulder'] };
const legs = locomotion({ idle: 'idle', gaits: ['walk', 'run'], randomStart: true });
const fight = oneShot('slash', blend2(1, legs, clip('carry'), { mask }), clip('slash'), {
  mask,
  fadeIn: 0.1,
  fadeOut: 0.1,
  autoRestart: { delay: 0, randomDelay: 0.8 },
});
const crowd = await engine.createCrowd({
  character,
  graph: stateMachine({ fade: 0.2, states: { fight, fallen: clip('collapse', { loop: 'none' }) } }),
  modifiers: [footPlacement({ lock: true }), lookAt({ joints: { Chest: 1, Neck: 2, Head: 3 }, yaw: 1.2 })],
  triangleBudget,
});
const swords = await engine.createCrowd({ character: createSword(), triangleBudget });
await Promise.all([renderer.add(crowd), renderer.add(swords)]);

const agents = await createAgents(engine);
const soldiers = agents.add(crowd, { radius: 0.35, reach: 0.6 });
soldiers.lookAtNearestEnemy({ within: 8 });

// Two armies in ranks. For each soldier who falls, another sets out from the same place.
const files = Math.ceil(Math.sqrt(count * 1.5));
const depth = 6 + (1.2 * count) / 2 / files;
const recruits = new Map<number, { place: number; sword: number }>();
function recruit(place: number): void {
  const [team, index] = [place % 2, Math.floor(place / 2)];
  const side = team ? 1 : -1;
  const id = crowd.spawn({
    position: [side * (6 + 1.2 * Math.floor(index / files)), 0, 1.2 * ((index % files) - files / 2)],
    rotation: [0, -side * Math.SQRT1_2, 0, Math.SQRT1_2],
  });
  crowd.setTint(id, team ? RED : BLUE);
  const sword = swords.spawn();
  swords.attach(sword, crowd, id, 'RightHand');
  recruits.set(id, { place, sword });
  soldiers.set(id, { team, speed: 2.4 + Math.random() });
  soldiers.chaseNearestEnemy(id);
}
for (let place = 0; place < count; place++) recruit(place);
setDistance(2.4 * depth);

// 'enemy' starts the blows, and they go on until one finds nobody in reach.
const slash = crowd.oneShot('slash');
soldiers.on('enemy', ({ id }) => slash.fire(id));
crowd.on('event', 'hit', ({ id }) => {
  const around = { center: crowd.position(id), radius: 1.8 };
  const [enemy] = soldiers.findWithin(around, { enemyOf: soldiers.settings(id).team });
  if (enemy === undefined) slash.fadeOut(id);
  else if (Math.random() < 0.3) {
    crowd.travel(enemy, 'fallen');
    // Nobody attacks the fallen, or walks round them.
    soldiers.set(enemy, { team: NEUTRAL_TEAM, radius: 0 });
  }
});
crowd.on('finished', 'collapse', ({ id }) => {
  const { place, sword } = recruits.get(id)!;
  recruits.delete(id);
  swords.despawn(sword);
  crowd.despawn(id);
  recruit(place);
});

// The visitor commands the blue army.
let selection: number[] = [];
const selected = (): number[] => selection.filter((id) => crowd.has(id));
function select(ids: Uint32Array): void {
  crowd.setTint(selected(), BLUE);
  crowd.setTint(ids, GOLD);
  selection = [...ids];
}
const cover = onBoxDrag(element('canvas'), (box) =>
  select(soldiers.findWithin({ ...box, viewProjection: viewProjection() }, { team: 0, height: 1.8 })),
);
const flag = handle('flag', () => [-0.9 * depth, 0, 0], true);
toggle('Drag to select', (isOn) => (cover.hidden = !isOn));
button('Select all', () => select(soldiers.findWithin({ center: [0, 0, 0], radius: 10_000 }, { team: 0 })));
button('To the flag', () => soldiers.moveAsGroup(selected(), flag.position));
button('Charge', () => soldiers.chaseNearestEnemy(selected()));

await run();
