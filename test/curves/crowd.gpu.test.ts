// Which curves a crowd has, and how they hold beside the engine's other features.
import { addCurves, blend2, clip, createEngine, defineModifier, followPose } from 'phalanx-gpu';
import { acquireGeometry } from 'phalanx-gpu/geometry';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { lookAt, signpost, stick } from '../crowd/fixtures.js';
import { move, walker } from '../locomotion/walking.js';
import { pose } from '../modifiers/posing.js';
import { run, sharedHumanoid } from '../ragdoll/falling.js';
import { useEngine } from '../support/engine.js';
import { cpuCurves, drawnCurves } from './drawn-curves.js';

// A few records to a page.
const gpu = useEngine({ pageBytes: 2 ** 14 });
afterEach(() => vi.restoreAllMocks());

const ramp = (name, rest = undefined) => ({ name, rest, times: [0, 1], values: [0, 1] });
const near = (value) => expect.closeTo(value, 3);

function withCurves(character, curvesByClip) {
  const clips = character.clips.clone();
  for (const [name, curves] of Object.entries(curvesByClip))
    clips.set(name, addCurves(clips.get(name), curves));
  return { ...character, clips };
}

const flashingPost = () => withCurves(signpost(), { raise: [ramp('flash')] });

/** Copies the curve 'flash' to the curve 'echo' and the morph 'tall'. With it, the stack blends the curves. */
const echo = defineModifier({
  kind: 'echo',
  options: [],
  setup: (_, rig) => ({
    wgsl: `struct Settings { flash: u32, echo: u32, tall: u32 }
      fn modify() {
        setCurveValue(settings.echo, curveValue(settings.flash));
        setMorphWeight(settings.tall, curveValue(settings.flash));
      }`,
    writes: [],
    settings: { flash: rig.curve('flash'), echo: rig.curve('echo'), tall: rig.morph('tall')[0].morph },
  }),
});

describe("a crowd's curves", () => {
  test('come from its clips, materials and option, with their rest values', async () => {
    const post = withCurves(signpost(), { raise: [ramp('flash', 0.5), ramp('glow', 0.5)] });
    const curves = ['flash', 'fade'].map((curve) => ({
      curve,
      property: 'opacity',
      amount: [1],
      from: 0.75,
    }));
    const meshes = post.meshes.map((mesh) => ({ ...mesh, material: { ...mesh.material, curves } }));
    const crowd = await gpu.crowd({ character: { ...post, meshes }, curves: { glow: 2, later: -1 } });
    const id = crowd.spawn();
    gpu.engine.update(0);
    const expected = { flash: 0.5, fade: 0.75, glow: 2, later: -1 };
    expect([cpuCurves(crowd, id), await drawnCurves(crowd, id)]).toEqual([expected, expected]);
    expect(crowd.character.skeleton.morphs).toHaveLength(1);
    expect(() => crowd.curve(id, 'flsh')).toThrow(/curve: no curve "flsh".*Did you mean "flash"/);
    expect(() => crowd.setMorph(id, 'flash', 1)).toThrow(/no morph "flash"/);
    expect(() => crowd.setCurve(id, 'flash', NaN)).toThrow(/finite/);
  });

  test('play in a later clip if they were declared, and are otherwise reported once', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    const character = signpost();
    const [ready, unready] = [
      await gpu.crowd({ character, curves: ['flash'] }),
      await gpu.crowd({ character }),
    ];
    character.clips.set('raise', addCurves(character.clips.get('raise'), [ramp('flash')]));
    const id = ready.spawn();
    ready.play(id, 'raise');
    gpu.engine.update(0.3);
    expect([await drawnCurves(ready, id), ready.warnings]).toEqual([{ flash: near(0.3) }, []]);
    expect(warn).not.toHaveBeenCalled();

    unready.play(unready.spawn(), 'raise');
    unready.play(unready.spawn(), 'raise', { loop: 'none' });
    expect(unready.warnings).toEqual([expect.stringMatching(/"raise" has the curve "flash".*curves option/)]);
    expect(warn).toHaveBeenCalledOnce();
    expect(() => unready.curve(unready.ids()[0], 'flash')).toThrow(/no curve "flash"/);
  });

  test('take no room in a crowd that has none, and give a crowd geometry of its own', async () => {
    const character = stick();
    const [plain, curved] = [await gpu.crowd({ character }), await gpu.crowd({ character, curves: ['a'] })];
    expect([plain.drawing.curves.size, plain.poser.data.layout.weightCells]).toEqual([0, 0]);
    for (const crowd of [plain, curved]) {
      const { geometry, release } = await acquireGeometry(crowd, { lod: false });
      expect(geometry.batches[0].joints[0]).toBe(crowd.drawing.vertexData().meshes[0].joints[0]);
      release();
    }
  });
});

test('overrides are per character, are saved by name, and do not pass to the next in a slot', async () => {
  const crowd = await gpu.crowd({ character: flashingPost(), curves: ['gone'] });
  const ids = crowd.spawnMany(2);
  crowd.play(ids, 'raise');
  gpu.engine.update(0.5);
  crowd.setCurve(ids, 'flash', [2, 4], 0.25);
  crowd.setCurve(ids[1], 'gone', 1);
  const saved = crowd.snapshot();
  crowd.clearCurve(ids, 'flash');
  expect(crowd.curve(ids, 'flash')).toEqual([0.5, 0.5]);
  crowd.restore(saved);
  expect(crowd.curve(ids, 'flash')).toEqual([0.875, 1.375]);
  expect(crowd.snapshot()).toEqual(saved);

  const edited = await gpu.crowd({ character: flashingPost(), curves: ['new', 'newer'] });
  expect(() => edited.restore(saved)).toThrow(/curve "gone"/);
  expect(edited.restore(saved, { adapt: true })).toEqual([{ kind: 'curve', name: 'gone', ids: [ids[1]] }]);
  gpu.engine.update(0);
  expect((await drawnCurves(edited, ids)).map(({ flash }) => flash)).toEqual([near(0.875), near(1.375)]);
  crowd.despawn(ids[1]);
  expect(cpuCurves(crowd, crowd.spawn())).toEqual({ flash: 0, gone: 0 });
});

describe.each([
  ['the pose kernel', () => []],
  ['the modifier stack', () => [echo({ lod: false })]],
])('blended by %s, curves hold', (_, modifiers) => {
  const expected = (flash) => ({ flash: near(flash), ...(modifiers().length > 0 && { echo: near(flash) }) });
  const NEAR = { views: [lookAt([0, 1, 8], [0, 1, 0])] };

  async function flashing(engine = undefined, count = 1) {
    const options = { character: flashingPost(), modifiers: modifiers() };
    const crowd = await (engine ? engine.createCrowd(options) : gpu.crowd(options));
    const ids = crowd.spawnMany(count);
    crowd.play(ids, 'raise');
    return { crowd, ids, id: ids[0] };
  }

  test('over many pages, and in the previous pose', async () => {
    const { crowd, ids } = await flashing(undefined, 300);
    crowd.drawing.keepPreviousPose();
    crowd.setCurve(
      ids,
      'flash',
      Array.from(ids, (_, i) => i / 100),
      0.5,
    );
    gpu.engine.update(0.2);
    gpu.engine.update(0.3);
    expect(crowd.drawing.pages.length).toBeGreaterThan(2);
    for (const [time, isPrevious] of [
      [0.5, false],
      [0.2, true],
    ])
      // prettier-ignore
      expect(await drawnCurves(crowd, ids, { isPrevious })).toEqual(
        Array.from(ids, (_, i) => expected((time + i / 100) / 2)),
      );
  });

  test('far away, and while culled', async () => {
    const { crowd, id } = await flashing();
    gpu.engine.update(0.2, { views: [lookAt([0, 1, 3000], [0, 1, 0])] });
    expect(await drawnCurves(crowd, id)).toEqual(expected(0.2));
    gpu.engine.update(0.2, { views: [lookAt([0, 1, 8], [0, 1, 20])] });
    expect([await drawnCurves(crowd, id), crowd.curve(id, 'flash')]).toEqual([undefined, near(0.4)]);
    // A readback pose.
    expect((await crowd.readVertices(id))[1]).toEqual(near(modifiers().length > 0 ? 2.4 : 2));
    gpu.engine.update(0.2, NEAR);
    expect(await drawnCurves(crowd, id)).toEqual(expected(0.6));
  });

  test('on a frozen character, which setCurve still reaches', async () => {
    const { crowd, id } = await flashing();
    gpu.engine.update(0.2);
    crowd.freeze(id);
    await gpu.engine.sync();
    for (const flash of [0.2, 0.9]) {
      for (let frame = 0; frame < 3; frame++) gpu.engine.update(0.1, NEAR);
      expect([await drawnCurves(crowd, id), crowd.curve(id, 'flash')]).toEqual([
        expected(flash),
        near(flash),
      ]);
      crowd.setCurve(id, 'flash', 0.9);
    }
  });

  test('through a recovery', async () => {
    const engine = await createEngine({ device: gpu.device });
    const { crowd, id } = await flashing(engine);
    crowd.setCurve(id, 'flash', 1, 0.5);
    engine.update(0.2);
    await engine.recover(gpu.device);
    engine.update(0.2);
    expect(await drawnCurves(crowd, id)).toEqual(expected(0.7));
    engine.destroy();
  });
});

test('a small character blends the curves of its two heaviest clips, and the CPU those of all', async () => {
  const held = (value) => [{ name: 'x', times: [0], values: [value] }];
  const character = withCurves(signpost(), { raise: held(1), point: held(2), grow: held(4) });
  const graph = blend2(0.2, blend2(0.375, clip('raise'), clip('point')), clip('grow'));
  const crowd = await gpu.crowd({ character, graph });
  const id = crowd.spawn();
  gpu.engine.update(0, { views: [lookAt([0, 1, 3000], [0, 1, 0])] });
  expect((await drawnCurves(crowd, id)).x).toEqual(near(0.7 * 1 + 0.3 * 2));
  expect(crowd.curve(id, 'x')).toEqual(near(0.5 * 1 + 0.3 * 2 + 0.2 * 4));
});

test("locomotion blends its gaits' curves", async () => {
  const efforts = { idle: 0, walk: 1, run: 3 };
  const character = walker((gait) =>
    addCurves(gait, [{ name: 'effort', times: [0], values: [efforts[gait.name] ?? 0] }]),
  );
  const crowd = await gpu.crowd({ character, graph: move() });
  const ids = crowd.spawnMany(3);
  crowd.setMotion(ids, { velocity: [0, 0, 1, 0, 0, 2, 0, 0, 3] });
  run(gpu.engine, 2);
  const [walking, between, running] = crowd.curve(ids, 'effort');
  expect([walking, Math.round(between), running]).toEqual([expect.closeTo(1, 1), 2, expect.closeTo(3, 1)]);
  expect(await drawnCurves(crowd, ids)).toEqual(
    [walking, between, running].map((effort) => ({ effort: near(effort) })),
  );
});

test('a follower takes the joints of a leader with curves, and keeps its own curves', async () => {
  const plain = sharedHumanoid();
  const character = withCurves(plain, { walk: [ramp('flash')] });
  const leaders = await gpu.crowd({ character });
  const followers = await gpu.crowd({
    character: plain,
    curves: { flash: 2 },
    modifiers: [followPose({ leaders })],
  });
  const [leader, follower] = [leaders.spawn(), followers.spawn()];
  leaders.play(leader, 'walk');
  followers.modifier('followPose').set(follower, 'leader', leader);
  const [led, followed] = [await pose(leaders, leader, 0.3), await pose(followers, follower)];
  expect(followed.at('LeftHand').distanceTo(led.at('LeftHand'))).toBeLessThan(2e-3);
  expect(await drawnCurves(followers, follower)).toEqual({ flash: 2 });
});
