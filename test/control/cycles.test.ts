// When a cycle ends, for queues and at-end transitions; and clips whose only cycle takes no time.
import { blendSpace1D, clip, oneShot, stateMachine, timeScale } from 'phalanx-gpu';
import { describe, expect, test } from 'vitest';
import { biped, makeClip, round, runFor, solo } from './rig.js';

const character = biped(
  makeClip('flash', 0, { events: { bang: 0 } }),
  makeClip('limp', 1, { markers: { left: 0, right: 0.1 } }),
  makeClip('twoSteps', 2, { markers: { left: [0, 1], right: [0.5, 1.5] } }),
);
const timeOf = (events, type, name) =>
  round(events.find((event) => event.type === type && event.name === name)?.time);
const synced = (node, sync) => blendSpace1D('x', [[0, node]], { sync });

/** A machine that leaves `node` at the end of a cycle, once `leave` is set. The parameter `rate` scales its time. */
function leaving(node, fade = 0) {
  const graph = stateMachine({
    parameters: { leave: true },
    states: { loop: timeScale('rate', node), next: clip('idle') },
    transitions: [{ from: 'loop', to: 'next', switch: 'atEnd', when: 'leave', fade }],
  });
  return solo({ character, graph });
}

describe('reversed ping-pong', () => {
  test('its cycle is from the end to the start and back, the mirror of the forward one', () => {
    const { crowd, id, run } = solo();
    crowd.play(id, 'attack', { loop: 'pingPong', speed: -1 });
    crowd.queue(id, 'idle');
    expect(run(1.49)).toEqual(['started attack', 'done', 'hit', 'swing', 'looped attack', 'hit']);
    expect(run(0.02)).toEqual(['started idle']);
  });

  test.each([
    ['alone', (node) => node],
    ['in a synced blend', (node) => synced(node, 'phase')],
  ])('%s, it starts at its end and is left after there and back', (_, wrap) => {
    const { crowd, id } = leaving(wrap(clip('attack', { loop: 'pingPong', speed: -1 })));
    crowd.advance(0.25);
    expect(crowd.activeClips(id)).toMatchObject([{ time: expect.closeTo(0.5, 6), speed: -1 }]);
    expect(timeOf(runFor(crowd, 5), 'entered', 'next')).toBe(1.5);
  });
});

describe('a loop that is synced by markers', () => {
  test.each([
    [1, 1.3],
    [-1, 0.3],
    [1, 2.3],
  ])('turned round from rate %d after %d s, it ends at the next border', (rate, seconds) => {
    const { crowd, id } = leaving(synced(clip('twoSteps'), 'markers'));
    crowd.parameter('leave').set(id, false);
    crowd.parameter('rate').set(id, rate);
    crowd.advance(seconds);
    const before = crowd.activeClips(id)[0].time;
    crowd.parameter('rate').set(id, -rate);
    crowd.parameter('leave').set(id, true);
    expect(crowd.activeClips(id)[0].time).toBeCloseTo(before, 9);
    expect(timeOf(runFor(crowd, 5), 'entered', 'next')).toBe(round(seconds + 0.3));
  });

  test.each([1, -1])('at rate %d with uneven markers, an at-end fade ends with the cycle', (rate) => {
    const { crowd, id } = leaving(synced(clip('limp'), 'markers'), 0.25);
    crowd.parameter('rate').set(id, rate);
    expect(timeOf(runFor(crowd, 5), 'entered', 'next')).toBe(0.75);
  });

  test('put at its start while it runs backward, it has a whole cycle ahead', () => {
    const { crowd, id } = leaving(synced(clip('walk'), 'markers'));
    crowd.parameter('rate').set(id, -1);
    crowd.advance(0.5);
    crowd.seek(id, 0);
    expect(timeOf(runFor(crowd, 5), 'entered', 'next')).toBe(1.5);
  });
});

describe('a clip of length 0 fires its events once', () => {
  const FIRED = ['started flash', 'bang', 'finished flash'];
  const flash = clip('flash', { loop: 'none' });
  const ofFlash = (events) => events.filter((text) => FIRED.includes(text));

  test.each([
    ['at its end', { switch: 'atEnd', auto: true }],
    ['at its end, with a fade', { switch: 'atEnd', auto: true, fade: 0.2 }],
    ['at once', { auto: true }],
  ])('as a state that is left %s', (_, edge) => {
    for (const node of [flash, synced(flash, 'phase')]) {
      const graph = stateMachine({
        states: { idle: clip('idle'), flash: node },
        transitions: [{ from: 'flash', to: 'idle', ...edge }],
      });
      const { crowd, id, run } = solo({ character, graph });
      run(0.1);
      crowd.travel(id, 'flash');
      expect(run(0.5).slice(1, 6)).toEqual(['entered flash', ...FIRED, 'left flash']);
      expect(ofFlash(run(0.5))).toEqual([]);
    }
  });

  test.each([{}, { fadeIn: 0.1 }, { fadeOut: 0.1 }])('as a shot with %j', (options) => {
    const { crowd, id, run } = solo({ character, graph: oneShot('shot', clip('idle'), flash, options) });
    crowd.oneShot('shot').fire(id);
    expect(ofFlash(run(1))).toEqual(FIRED);
  });

  test('with another clip queued behind it', () => {
    const { crowd, id, run } = solo({ character });
    crowd.play(id, 'flash', { loop: 'none' });
    crowd.queue(id, 'idle');
    expect(run(0.1)).toEqual([...FIRED, 'started idle']);
  });
});

test.each([1e-12, -1e-12])(
  "a synced transition %d s from a loop's border takes the start of the cycle",
  (error) => {
    const states = { a: clip('walk'), b: clip('idle') };
    const { crowd, id, timeOf } = solo({
      graph: stateMachine({ states, transitions: [{ from: 'a', to: 'b', switch: 'sync' }] }),
    });
    crowd.advance(2 + error);
    crowd.travel(id, 'b');
    expect(timeOf('idle')).toBe(0);
  },
);
