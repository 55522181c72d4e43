// A modifier's state must follow its character from one palette slot to another, and take no room for the unseen.
import { createEngine, defineModifier } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { read, straightChain } from './posing.js';

const gpu = useDevice();
const STATE = 40;

/** Moves j1 to: the seconds since its state was fresh, the slot that began that state, and 1 if no vector is out of step. */
const stopwatch = defineModifier({
  kind: 'stopwatch',
  options: [],
  setup: (_, rig) => ({
    wgsl: `struct Settings { joint: Joint }
      fn modify() {
        if (isFresh) { storeState(1, vec4f(f32(characterSlot()))); }
        let seconds = select(loadState(0).x + deltaTime(), 0, isFresh);
        let isWhole = isFresh || loadState(${STATE - 1}).w == loadState(0).x;
        storeState(0, vec4f(seconds));
        storeState(${STATE - 1}, vec4f(seconds));
        setLocalTranslation(settings.joint, vec3f(seconds, select(loadState(1).x, f32(characterSlot()), isFresh), f32(isWhole)));
      }`,
    writes: [rig.joint('j1')],
    settings: { joint: rig.joint('j1') },
    state: STATE,
  }),
});

test.each([
  ['one page', undefined],
  ['several pages', 2 ** 19],
])('state follows characters that change palette slots, in %s', async (_, pageBytes) => {
  const engine = await createEngine({ device: gpu.device, pageBytes });
  const crowd = await engine.createCrowd({ character: straightChain(1), modifiers: [stopwatch()] });
  const ids = Array.from(crowd.spawnMany(1500));
  const random = seededRandom(19);
  const some = (share) => ids.filter(() => random() < share);
  let seconds = new Map();
  for (let step = 0; step < 10; step++) {
    // Some steps change nothing, so that characters also stay in their slots.
    const share = step % 4 === 2 ? 0 : 0.3 * random();
    const [hidden, off, teleported] = [some(share), some(share / 3), some(share / 3)].map(
      (list) => new Set(list),
    );
    for (const id of ids) crowd.setVisible(id, !hidden.has(id));
    for (const id of ids) crowd.modifier('stopwatch').setActive(id, !off.has(id));
    crowd.teleport([...teleported], { position: [0, 0, 0] });
    engine.update(1);
    const running = ids.filter((id) => !hidden.has(id) && !off.has(id));
    seconds = new Map(running.map((id) => [id, teleported.has(id) ? 0 : (seconds.get(id) ?? -1) + 1]));

    const asked = some(0.2).filter((id) => !off.has(id));
    const found = (await read(crowd, asked)).map((posed) => posed.at('j1').round().toArray().map(Math.abs));
    expect(found).toEqual(asked.map((id) => [seconds.get(id) ?? 0, crowd.slot(id), 1]));
  }
  expect(Math.max(...seconds.values())).toBe(9);
  engine.destroy();
});

test("a frozen character's state outlives culling, and goes with it when it moves again", async () => {
  const engine = await createEngine({ device: gpu.device });
  const crowd = await engine.createCrowd({ character: straightChain(1), modifiers: [stopwatch()] });
  const [other, ...frozen] = crowd.spawnMany(3);
  const secondsOf = async (id) => (await read(crowd, id)).at('j1').x;
  crowd.freeze(frozen);
  engine.update(0);
  await engine.sync();
  for (let step = 0; step < 15; step++) engine.update(0.1);
  const settled = await secondsOf(frozen[0]);
  expect(settled).toBeLessThan((await secondsOf(other)) - 0.2);
  for (const isVisible of [false, true]) {
    crowd.setVisible(frozen, isVisible);
    engine.update(0.1);
  }
  // One in an odd pose, and one in an even pose. The last goes first, so that the other keeps its pinned slot.
  for (const id of frozen.toReversed()) {
    crowd.unfreeze(id);
    engine.update(0.1);
    expect(await secondsOf(id)).toBeCloseTo(settled + 0.1, 4);
  }
  engine.destroy();
});
