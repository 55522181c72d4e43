// A one-shot that is fired with a clip's name.
import { clip, oneShot, restPose, retimeClip, stateMachine } from 'phalanx-gpu';
import { expect, test } from 'vitest';
import { biped, gpuSamples, makeClip, solo } from './rig.js';

const graph = oneShot('act', clip('idle'), clip('attack'), { fadeIn: 0.2, fadeOut: 0.1 });
const nod = makeClip('nod', 1, {
  tracks: [{ joint: 'chest', path: 'translation', times: [0, 1], values: [0, 0.5, 0, 0, 0.9, 0] }],
});

test.each([
  [{ fadeIn: 0.2, fadeOut: 0.1 }, 'walk', {}],
  [{ mask: { subtrees: ['chest'] }, pauseBase: true }, 'run', { loop: 'pingPong', speed: -0.7 }],
  [{ autoRestart: { delay: 0.11 }, fadeOut: 0.1 }, 'attack', { section: ['from', 'to'] }],
  [{ mode: 'add', reference: 'firstFrame' }, 'nod', {}],
  [{ mode: 'add', reference: { clip: 'nod', time: 0.5 } }, 'nod', { speed: 2 }],
  [{}, 'curve', { rootMotion: false }],
])('with %o, a fired clip plays as the same clip in the graph would', (settings, name, options) => {
  const [fired, built] = [restPose(), clip(name, options)].map((shot, isBuilt) => {
    const character = biped(nod);
    const setup = { character, graph: oneShot('act', clip('walk'), shot, settings), rootMotion: true };
    const first = solo(setup);
    if (isBuilt) first.crowd.oneShot('act').fire(first.id);
    else first.crowd.oneShot('act').fire(first.id, name, options);
    first.run(0.05);
    const { crowd, run } = solo(setup);
    const { id } = first;
    crowd.restore(first.crowd.snapshot());
    return Array.from({ length: 12 }, () => ({
      events: run(0.13),
      position: crowd.position(id),
      tracks: crowd.controller.source.clips.clips.find((sampled) => sampled?.name === name).tracks,
      samples: gpuSamples(crowd, id).map(({ clip, time, layer, weightOn }) => [
        clip,
        time,
        layer,
        weightOn(1),
      ]),
    }));
  });
  expect(fired).toEqual(built);
});

test("one clip fades into another, and into the graph's own shot", () => {
  const { crowd, id, run, weights, timeOf } = solo({ graph });
  const act = crowd.oneShot('act');
  act.fire(id, 'walk');
  run(0.3);
  act.fire(id, { clip: 'curve' });
  run(0.1);
  expect([weights(), timeOf('walk')]).toEqual([{ walk: 0.5, curve: 0.5 }, expect.closeTo(0.4)]);
  act.fire(id);
  run(0.1);
  expect(weights()).toEqual({ walk: 0.25, curve: 0.25, attack: 0.5 });
});

test("it follows the character's library, and does not keep a clip from being removed", () => {
  const { crowd, id, run, weights } = solo({ graph });
  const act = crowd.oneShot('act');
  const own = crowd.clips.clone().replace('', [retimeClip(crowd.clips.get('walk'), 3)]);
  crowd.clips.add('', [nod]);
  act.fire(id, 'walk');
  crowd.setClips(id, own, { fade: 0 });
  expect(run(2)).not.toContain('finished walk');
  act.fire(id, 'nod');
  run(0.3);
  crowd.clips.remove('nod');
  run(0.5);
  expect([act.isActive(id), weights()]).toEqual([false, { idle: 1 }]);
  expect(() => crowd.clips.remove('attack')).toThrow(/would break the graph/);
});

test('a delayed fire whose clip has been removed shows no rest pose', async () => {
  const { crowd, id, run, weights } = solo({ graph });
  crowd.oneShot('act').fire(id, 'run', { delay: 0.5 });
  const end = crowd.finished(id);
  crowd.clips.remove('run');
  run(0.6);
  expect([weights(), await end]).toEqual([{ idle: 1 }, 'interrupted']);
});

test('a shot whose clip is taken away in mid-swing is aborted, and shows no rest pose', async () => {
  const { crowd, id, run, weights } = solo({ graph });
  crowd.setClips(id, biped(nod).clips);
  crowd.oneShot('act').fire(id, 'nod');
  run(0.4);
  const end = crowd.finished(id);
  crowd.setClips(id, null);
  expect([weights(), crowd.oneShot('act').isActive(id), await end]).toEqual([
    { idle: 1 },
    false,
    'interrupted',
  ]);
});

test('unused requests are dropped, but not one that plays, fades out or waits', () => {
  const states = { on: oneShot('act', clip('idle'), clip('attack')), off: clip('pose') };
  const { crowd, id, run } = solo({ graph: stateMachine({ states, fade: 1 }) });
  const act = crowd.oneShot('act');
  const [waiting, busy] = crowd.spawnMany(2);
  act.fire(id, 'walk', { section: [0, 0.9] });
  crowd.advance(0);
  crowd.stateMachine().start(id, 'on', { fade: 1 });
  act.fire(id, 'curve', { section: [0, 0.9] });
  act.fire(waiting, 'run', { section: [0, 0.4], delay: 0.1 });
  for (let i = 1; i < 2000; i++) act.fire(busy, 'idle', { section: [0, i / 1000] });
  run(0.2);
  const clipsOf = (who) => crowd.activeClips(who).map(({ clip }) => clip);
  expect([clipsOf(id), clipsOf(waiting)]).toEqual([['walk', 'curve'], ['run']]);
  expect(crowd.controller.bank.requests.filter(Boolean).length).toBeLessThan(600);
});

test("a snapshot needs the clip while it plays, and with adapt the graph's shot stands in", () => {
  const { crowd, id, run } = solo({ character: biped(nod), graph });
  const other = solo({ graph }).crowd;
  crowd.oneShot('act').fire(id, 'nod');
  run(0.3);
  expect(() => other.restore(crowd.snapshot())).toThrow(/restore: no clip "nod"/);
  expect(other.restore(crowd.snapshot(), { adapt: true })).toEqual([
    { kind: 'clip', name: 'nod', ids: [id] },
  ]);
  expect(other.activeClips(id)).toMatchObject([{ clip: 'attack' }]);
  run(1);
  expect(other.restore(crowd.snapshot())).toEqual([]);
});

test.each([
  [['wlak'], /fire: no clip "wlak" in biped. Did you mean "walk"/],
  [['walk', { speed: NaN }], /fire: speed must be a finite number/],
  [['walk', { speedSpread: 2 }], /fire: speedSpread must be/],
  [['walk', { section: ['nowhere', null] }], /fire: no marker "nowhere"/],
  [['walk', { clip: 'run' }], /fire: the clip is given twice/],
  [[{ clip: 3 }], /fire: the clip must be a clip's name/],
  [[{ speed: 2 }], /fire: `speed` has no effect without a clip/],
])('fire refuses %j, and changes nothing', (given, message) => {
  const { crowd, id } = solo({ graph });
  const before = crowd.snapshot();
  expect(() => crowd.oneShot('act').fire(id, ...given)).toThrow(message);
  expect(crowd.snapshot()).toEqual(before);
});
