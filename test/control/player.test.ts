import { addEvents, createCharacter, retimeClip } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { biped, gpuSamples, makeClip, runFor, skeleton, solo } from './rig.js';

describe('members', () => {
  test('an id goes stale for good, its slot is reused, and another crowd refuses it', () => {
    const { crowd, id } = solo();
    const slot = crowd.slotOf(id, 'test');
    crowd.despawn([id, id]);
    for (let i = 0; i < 5000; i++) crowd.despawn(crowd.spawn());
    const next = crowd.spawn();
    expect([crowd.has(id), crowd.slotOf(next, 'test'), crowd.count]).toEqual([false, slot, 1]);
    for (const stale of [id, 0, NaN, undefined, String(next), next + 0.5])
      expect(() => crowd.position(stale)).toThrow(expect.objectContaining({ code: 'stale-id' }));
    expect(solo().crowd.has(next)).toBe(false);
  });

  test('bulk transforms take one value or one each, and a refused call changes nobody', () => {
    const { crowd } = solo();
    const ids = crowd.spawnMany(2, { position: [1, 2, 3, 4, 5, 6], rotation: [0, 2, 0, 0], scale: [2, 3] });
    expect(() => crowd.setTransform(ids, { position: [0, 0, 0, NaN, 0, 0] })).toThrow(/position\[3\]/);
    expect(() => crowd.teleport([ids[0], 7], { position: [0, 0, 0] })).toThrow(/no character/);
    expect(() => crowd.spawn({ positon: [0, 0, 0] })).toThrow(/Did you mean "position"/);
    expect(() => crowd.spawnMany(5e6)).toThrow(expect.objectContaining({ code: 'limit-exceeded' }));
    expect(crowd.position(ids)).toEqual([1, 2, 3, 4, 5, 6]);
    expect([crowd.rotation(ids[1]), crowd.scale(ids[1]), crowd.count]).toEqual([[0, 1, 0, 0], 3, 3]);
  });
});

describe('playback', () => {
  test.each([
    ['repeat', 1, 0.25],
    ['none', 1, 0.75],
    ['pingPong', 1, 0.5],
    ['repeat', -1, 0.5],
    ['none', -0.5, 0.25],
    ['pingPong', -1, 0.25],
  ])('loop %s at speed %d', (loop, speed, time) => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack', { loop, speed });
    run(1, 1 / 7);
    expect(crowd.playing(id).time).toBeCloseTo(time, 9);
    expect(gpuSamples(crowd, id)[0].time).toBeCloseTo(time, 5);
  });

  test.each(['repeat', 'pingPong', 'none'])('a section in loop mode %s stays between its markers', (loop) => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack', { loop, section: ['from', 'to'] });
    const hits = run(0.9, 0.07).filter((name) => name === 'hit').length;
    const expected = { repeat: [0.4, 4], pingPong: [0.35, 4], none: [0.5, 1] }[loop];
    expect([+gpuSamples(crowd, id)[0].time.toFixed(4), hits]).toEqual(expected);
    expect(() => crowd.play(id, 'attack', { section: ['form', null] })).toThrow(/Did you mean "from"/);
    expect(() => crowd.play(id, 'attack', { section: [0.5, 0.2] })).toThrow(/later than the start/);
  });

  test('a looping clip of duration 0 has a constant pose and finite time', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'pose');
    expect(run(5, 0.5)).toEqual(['started pose']);
    expect(gpuSamples(crowd, id)[0].time).toBe(0);
    crowd.play(id, 'pose', { loop: 'none', restart: true });
    crowd.queue(id, 'idle');
    expect(run(0.1)).toContain('started idle');
  });

  test('pause holds the clip and its fade; seek skips events; stop goes to rest', () => {
    const { crowd, id, run, weights } = solo();
    crowd.play(id, 'idle');
    crowd.play(id, 'attack', { fade: 0.4, loop: 'none' });
    run(0.1);
    crowd.pause(id);
    expect([run(5), weights()]).toEqual([[], { idle: 0.75, attack: 0.25 }]);
    crowd.seek(id, 0.5);
    crowd.resume(id);
    expect(run(1)).toEqual(['done', 'finished attack']);
    crowd.stop(id, { fade: 1 });
    run(0.5);
    expect([weights(), crowd.playing(id)]).toEqual([{ attack: 0.5 }, null]);
  });

  test('the queue carries leftover time on, and a loop ends with its cycle', () => {
    const { crowd, id, run } = solo();
    crowd.queue(id, 'attack', { loop: 'none' });
    crowd.queue(id, 'walk');
    crowd.queue(id, 'idle');
    expect(run(2).join()).toBe(
      'started attack,swing,hit,done,finished attack,started walk,step,step,started idle',
    );
    expect(crowd.playing(id)).toMatchObject({ clip: 'idle', time: expect.closeTo(0.25, 9), queued: 0 });
  });

  test('fade times: explicit, then the pair, then into, then out of, then the default', () => {
    const { crowd, id, run, weights } = solo();
    const fadeOf = (from, to, options) => {
      crowd.play(id, from, { fade: 0 });
      crowd.play(id, to, options);
      run(0.1);
      return +(0.1 / weights()[to]).toFixed(2);
    };
    for (const [from, to, seconds] of [
      ['*', '*', 0.2],
      ['walk', '*', 0.3],
      ['*', 'run', 0.4],
      ['idle', 'run', 0.5],
    ])
      crowd.setFade(from, to, seconds);
    const found = [
      ['idle', 'run', { fade: 1 }],
      ['idle', 'run'],
      ['walk', 'run'],
      ['walk', 'idle'],
      ['run', 'idle'],
    ];
    expect(found.map((args) => fadeOf(...args))).toEqual([1, 0.5, 0.4, 0.3, 0.2]);
  });

  test('the promise settles on the end, an interruption, a despawn and shutdown', async () => {
    const { crowd } = solo();
    const ids = crowd.spawnMany(4);
    crowd.play(ids, 'walk');
    crowd.play(ids[0], 'attack', { loop: 'none' });
    const ends = [...ids].map((id) => crowd.finished(id));
    crowd.play(ids[1], 'run');
    crowd.despawn(ids[2]);
    crowd.advance(1);
    ends.push(crowd.finished(ids[0]));
    crowd.controller.destroy();
    expect(await Promise.all(ends)).toEqual([
      'finished',
      'interrupted',
      'despawned',
      'despawned',
      'finished',
    ]);
    expect(() => crowd.spawn()).toThrow(expect.objectContaining({ code: 'invalid-state' }));
  });

  test('speed, the active switch and a fixed step', () => {
    const { crowd, id, run } = solo({ fixedStep: 0.1 });
    crowd.play(id, 'idle');
    crowd.setSpeed(id, 2);
    run(0.25, 0.05);
    expect([crowd.time, crowd.playing(id).time]).toEqual([expect.closeTo(0.2, 9), expect.closeTo(0.4, 9)]);
    crowd.setActive(id, false);
    expect([run(7), crowd.playing(id).time]).toEqual([[], expect.closeTo(0.4, 9)]);
  });

  test('bad values are refused by the call that brings them', () => {
    const { crowd, id } = solo();
    expect(() => crowd.play(id, 'wlak')).toThrow('play: no clip "wlak" in biped. Did you mean "walk"?');
    const calls = [
      () => crowd.advance(-1),
      () => crowd.advance(NaN),
      () => crowd.seek(id, Infinity),
      () => crowd.setSpeed([id], [1, 2]),
      () => crowd.setActive(id, 1),
      () => crowd.play(id, 'walk', { fade: -1 }),
      () => crowd.play(id, 'walk', { loop: true }),
      () => crowd.play(id, 'walk', { fadeIn: 1 }),
      () => crowd.on('footstep', () => {}),
    ];
    for (const call of calls) expect(call).toThrow(expect.objectContaining({ code: 'invalid-argument' }));
    expect(() => crowd.travel(id, 'a')).toThrow(/no state machine/);
    expect(crowd.playing(id)).toBe(null);
  });
});

describe('fades', () => {
  test.each(['walk', 'idle'])('A to B, then to %s in mid-fade, goes on from the pose on screen', (third) => {
    const { crowd, id, run } = solo();
    const shown = () => crowd.activeClips(id).filter(({ weight }) => weight > 0);
    crowd.play(id, 'walk');
    crowd.play(id, 'run', { fade: 1 });
    run(0.3);
    const before = shown();
    crowd.play(id, third, { fade: 1 });
    expect(shown()).toEqual(before.map((clip) => ({ ...clip, weight: expect.closeTo(clip.weight, 9) })));
    run(1);
    expect(shown()).toMatchObject([{ clip: third, weight: 1 }]);
  });

  test('the same cross-fade requested every frame is done after one fade time', () => {
    const { crowd, id, weights } = solo();
    crowd.play(id, 'walk');
    for (let frame = 0; frame < 12; frame++) {
      crowd.play(id, 'run', { fade: 0.2 });
      crowd.advance(1 / 60);
    }
    expect(weights()).toEqual({ run: 1 });
  });

  test('maxBlendEntries and mostSteps cannot both be given', () => {
    expect(() => solo({ maxBlendEntries: 3, mostSteps: 3 })).toThrow(/maxBlendEntries and mostSteps/);
  });

  test.each(['maxBlendEntries', 'mostSteps'])(
    'past %s the lightest clips are dropped, counted, and the weights still sum to 1',
    (limit) => {
      const { crowd, id } = solo({ [limit]: 3 });
      for (const name of ['idle', 'walk', 'run', 'curve', 'attack']) {
        crowd.play(id, name, { fade: 1 });
        crowd.advance(0.2);
      }
      const weights = gpuSamples(crowd, id).map((sample) => sample.weightOn(0));
      expect([weights.length, weights.reduce((a, b) => a + b)]).toEqual([3, expect.closeTo(1, 5)]);
      expect(crowd.controller.counts.dropped).toBe(3);
    },
  );
});

describe('events', () => {
  test.each([1 / 240, 1 / 7, 10])('an event at time 0 fires once per crossing, at steps of %d', (step) => {
    const count = (options, seconds) => {
      const { crowd, id, run } = solo();
      crowd.play(id, 'attack', options);
      return run(seconds, step).filter((name) => name === 'swing').length;
    };
    expect([count({ loop: 'none' }, 5), count({}, 3.1), count({ speed: -0.62 }, 5)]).toEqual([1, 5, 4]);
    expect([count({ loop: 'none', speed: -0.62 }, 5), count({ loop: 'pingPong' }, 3.1)]).toEqual([1, 3]);
  });

  test('they come in the order crossed, with their times, and a reversal on an event does not repeat it', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack');
    const events = runFor(crowd, 1.15).map(
      ({ type, name, time }) => `${type === 'event' ? name : type} ${+time.toFixed(6)}`,
    );
    expect(events.join()).toBe('started 0,swing 0,hit 0.4,done 0.75,looped 0.75,swing 0.75,hit 1.15');
    crowd.setSpeed(id, -1);
    expect(run(0.8)).toEqual(['swing', 'looped attack', 'done', 'hit']);
  });

  test('events that nobody has asked for cost no wake, and the first reading still has the last update', () => {
    const [early, late] = [true, false].map((isEarly) => {
      const { crowd } = solo();
      const ids = crowd.spawnMany(3);
      if (isEarly) void crowd.events;
      crowd.play(ids, 'walk');
      for (const dt of [1.2, 0.9]) crowd.advance(dt);
      const { ticked } = crowd.controller.counts;
      crowd.play(ids[0], 'attack');
      crowd.despawn(ids[1]);
      crowd.controller.flush();
      const read = () =>
        [...ids].map((id) => [...crowd.events].flatMap((event) => (event.id === id ? [event.name] : [])));
      const first = read();
      crowd.advance(0.5);
      return { ticked, events: [first, read()] };
    });
    expect([early.ticked, late.ticked]).toEqual([3, 0]);
    expect(early.events[0]).toEqual(Array(3).fill(['step', 'walk', 'step']));
    expect(late.events).toEqual(early.events);
  });

  test('a listener may despawn, spawn and play; one that throws does not stop the others', () => {
    const payload = { damage: 3 };
    const { crowd, id } = solo({
      character: biped(addEvents(makeClip('shot', 1), [{ name: 'bang', time: 0.2, payload }])),
    });
    const other = crowd.spawn();
    const seen = [];
    crowd.play([id, other], 'shot');
    const remove = crowd.on('event', 'bang', (event) => {
      seen.push(event.payload);
      crowd.despawn(event.id);
      crowd.play(crowd.spawn(), 'idle');
      if (event.id === id) throw new Error('mine');
    });
    expect(() => crowd.advance(3)).toThrow('mine');
    remove();
    expect([seen, crowd.count]).toEqual([[payload, payload], 2]);
    crowd.on('started', () => crowd.advance(1));
    expect(() => crowd.advance(0)).toThrow(/from an event listener/);
    expect([crowd.events.count, crowd.events.name(1)]).toEqual([2, 'idle']);
  });
});

describe('libraries while running', () => {
  test('a swapped clip keeps its phase, for a whole crowd or for one character', () => {
    const { crowd, id, run } = solo();
    const other = crowd.spawn();
    crowd.play([id, other], 'walk');
    run(0.25);
    crowd.clips.set('walk', retimeClip(crowd.clips.get('walk'), 2));
    const limp = createCharacter({ skeleton, clips: [makeClip('walk', 4), makeClip('crawl', 1)] });
    crowd.setClips(other, limp.clips);
    expect([id, other].map((who) => gpuSamples(crowd, who)[0].time)).toEqual([0.5, 1]);
    crowd.play(other, 'crawl');
    expect(() => crowd.play([other, id], 'crawl')).toThrow(/no clip "crawl"/);
    crowd.clips.remove('walk');
    expect(gpuSamples(crowd, id)[0].clip).toBe('rest');
  });

  test('a graph keeps its clips from being removed until its crowd is destroyed', () => {
    const character = biped();
    const { crowd } = solo({ character, graph: { type: 'clip', clip: 'walk' } });
    expect(() => character.clips.remove('walk')).toThrow(/break the graph/);
    expect(() => crowd.play(crowd.spawn(), 'walk')).toThrow(/has a graph/);
    crowd.controller.destroy();
    expect(character.clips.remove('walk').has('walk')).toBe(false);
  });
});
