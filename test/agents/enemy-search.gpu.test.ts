// The nearest enemies that the GPU finds, against a search of every pair.
import { NEUTRAL_TEAM } from 'phalanx-gpu/agents';
import { expect, test } from 'vitest';
import { stick } from '../crowd/fixtures.js';
import { useDevice } from '../support/device.js';
import { seededRandom } from '../support/random.js';
import { agentScene } from './scene.js';

const gpu = useDevice();

/** The order of `members` breaks ties. */
function bruteForce(own, members) {
  let best;
  for (const { crowd, id, team, position } of members) {
    if (team === own.team || team === NEUTRAL_TEAM || own.team === NEUTRAL_TEAM) continue;
    const [x, y, z] = own.position;
    const distance = Math.sqrt((position[0] - x) ** 2 + (position[1] - y) ** 2 + (position[2] - z) ** 2);
    if (!best || distance < best.distance) best = { crowd, id, distance };
  }
  return best;
}

/** Each gives a member's xyz and team. */
const LAYOUTS = {
  mixed: (random, i) => [random() * 50, 0, random() * 50, i % 2],
  '300 m apart, at an angle': (random, i) => {
    const [depth, width] = [random() * 20 + (i % 2) * 320, random() * 70];
    return [depth * 0.8 - width * 0.6, 0, depth * 0.6 + width * 0.8, i % 2];
  },
  'in ranks, with many ties': (_, i) => [(i % 55) - 20, 0, Math.floor(i / 55) - 20, (i * 7) % 3],
  'on one point': (_, i) => [3, 0, 3, i % 2],
  'many teams on four floors, some neutral': (random) => [
    random() * 30,
    Math.floor(random() * 4) * 3,
    random() * 30,
    random() < 0.2 ? NEUTRAL_TEAM : Math.floor(random() * 255),
  ],
  'a few scouts, 100 km away': (random, i) =>
    i % 500
      ? [random() * 50, 0, random() * 50, i % 2]
      : [(random() - 0.5) * 2e5, 0, (random() - 0.5) * 2e5, 2],
  'one enemy': (random, i) => [random() * 500, 0, random() * 500, Number(i === 1234)],
  'far from the origin': (random, i) => [
    random() * 50 - 524_310,
    510 + random() * 4,
    random() * 50 + 3e6,
    i % 2,
  ],
};

test.each(Object.keys(LAYOUTS))('every member of two crowds finds its nearest enemy: %s', async (name) => {
  const random = seededRandom(7);
  const { engine, crowd, agents, walkers } = await agentScene(gpu, { engine: { pageBytes: 1 << 16 } });
  const other = await engine.createCrowd({ character: stick() });
  const groups = [walkers, agents.add(other, { steer: false })];
  const members = Array.from({ length: 3001 }, (_, i) => {
    // On a grid that fixed point holds exactly.
    const [x, y, z, team] = LAYOUTS[name](random, i).map((value) => Math.round(value * 64) / 64);
    const group = groups[Number(i >= 1900)];
    const id = group.crowd.spawn({ position: [x, y, z] });
    group.set(id, { team });
    return { crowd: group.crowd, id, team, position: [x, y, z] };
  }).filter((member, i) => i % 10 !== 3 || void member.crowd.despawn(member.id));

  const found = (await Promise.all(groups.map((group) => group.readNearestEnemy(group.crowd.ids())))).flat();
  const expected = members.map((own) => bruteForce(own, members));
  const names = (enemies) => enemies.map((enemy) => enemy && `${enemy.crowd === crowd} ${enemy.id}`);
  expect(names(found)).toEqual(names(expected));
  const errors = expected.map((enemy, i) => (enemy?.distance ? found[i].distance / enemy.distance - 1 : 0));
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(1e-5);
});

test('at the centre of a ring of enemies, the search gives up with one that is almost the nearest', async () => {
  const { crowd, walkers } = await agentScene(gpu);
  const random = seededRandom(1);
  const ring = Array.from({ length: 20_000 }, (_, i) => {
    const radius = 500 + random();
    return [Math.cos(i) * radius, 0, Math.sin(i) * radius];
  });
  walkers.set(crowd.spawnMany(ring.length, { position: ring.flat() }), { team: 1 });
  const { distance } = await walkers.readNearestEnemy(crowd.spawn());
  expect(distance).toBeGreaterThan(499.99);
  expect(distance).toBeLessThan(500.1);
});

test('a read sees the crowd as it is at the call, and never names a character that has gone', async () => {
  const { engine, crowd, walkers, run } = await agentScene(gpu);
  const own = crowd.spawn();
  expect((await walkers.readNearestEnemy(own))?.id).toBeUndefined();
  expect(await walkers.readNearestEnemy([])).toEqual([]);
  const [near, far] = crowd.spawnMany(2, { position: [5, 0, 0, 0, 0, 9] });
  walkers.set([near, far], { team: 1 });
  walkers.moveTo(near, [4, 0, 0]);
  await run(2);
  expect(await walkers.readNearestEnemy(own)).toEqual({ crowd, id: near, distance: expect.closeTo(4, 1) });
  expect(await walkers.readNearestEnemy([own, far], { within: 6 })).toMatchObject([{ id: near }, undefined]);

  const reading = walkers.readNearestEnemy([own, far]);
  crowd.despawn(near);
  const successor = crowd.spawn({ position: [1, 0, 0] });
  walkers.set(successor, { team: 1 });
  expect(await reading).toMatchObject([undefined, { id: own }]);
  expect((await walkers.readNearestEnemy(own)).id).toBe(successor);
  walkers.set(successor, { team: NEUTRAL_TEAM });
  expect((await walkers.readNearestEnemy(own)).id).toBe(far);

  const swords = await engine.createCrowd({ character: stick() });
  const sword = swords.spawn();
  crowd.attach(far, swords, sword, 'tip');
  expect((await walkers.readNearestEnemy(own))?.id).toBeUndefined();

  await expect(walkers.readNearestEnemy(near)).rejects.toThrow(/no character has the id/);
  await expect(walkers.readNearestEnemy(own, { within: NaN })).rejects.toThrow(/within must be/);
});

test('regions are searched across the crowds of a space, by team', async () => {
  const { engine, crowd, agents, walkers } = await agentScene(gpu);
  const other = await engine.createCrowd({ character: stick() });
  const others = agents.add(other, { team: 1, steer: false });
  const ids = crowd.spawnMany(4, { position: [0, 0, 0, 1, 0, 0, 2, 0, 0, 50, 0, 0] });
  walkers.set(ids, { team: [0, 2, NEUTRAL_TEAM, 2] });
  const hero = other.spawn({ position: [0, 0, 1] });
  const region = { center: [0, 0, 0], radius: 5 };
  const find = (options) => agents.findWithin(region, options).map((found) => [...found.ids]);
  expect(find()).toEqual([[ids[0], ids[1], ids[2]], [hero]]);
  expect(find({ team: 0 })).toEqual([[ids[0]]]);
  expect(find({ team: [1, NEUTRAL_TEAM] })).toEqual([[ids[2]], [hero]]);
  expect(find({ enemyOf: 0 })).toEqual([[ids[1]], [hero]]);
  expect(find({ enemyOf: NEUTRAL_TEAM })).toEqual([]);
  const [found] = agents.findWithin(region, { team: 1 });
  expect(found.crowd === other && found.group === others).toBe(true);
  expect([...walkers.findWithin(region, { team: 2 })]).toEqual([ids[1]]);
  other.destroy();
  expect(find({ enemyOf: 0 })).toEqual([[ids[1]]]);
  expect(() => find({ team: 256 })).toThrow(/team must be a whole number from 0 to 255/);
  expect(() => find({ teams: [1] })).toThrow(/unknown option "teams"/);
});
