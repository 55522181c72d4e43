import { createCharacter, createMesh, createSkeleton, loadCharacter } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { expect, test, vi } from 'vitest';
import { corpusSource, describeCorpus } from '../support/corpus.js';
import { useEngine } from '../support/engine.js';
import { A_POSE, BODY, disguise, garmentAt, randomPose, worstGap } from './disguise.js';

const gpu = useEngine();

test('a body, a garment and a clip from three files pose as one, and the crowd lists the lost tracks', async () => {
  const logged = vi.spyOn(console, 'warn').mockImplementation(() => {});
  const rows = [...BODY, ['Cape', 'Spine1', 0, 0.15, -0.1]];
  const [skin, cloak] = [BODY.map(([name]) => name), ['Spine1', 'LeftArm', 'LeftForeArm', 'Cape']];
  const body = disguise({ axes: 1 });
  const meshes = [body.garment(skin), disguise({ rows, axes: 2, unit: 100, rest: A_POSE }).garment(cloak)];
  const character = createCharacter({ skeleton: body.skeleton, meshes });
  const crowd = await gpu.crowd({ character });
  const pose = randomPose(1);
  const motion = disguise({ rows: [...BODY, ['Tail', 'Hips', 0, 0, -0.1]], axes: 3, unit: 39.37, nodes: [] });
  character.clips.add('', [motion.clip([pose])]);
  logged.mockRestore();

  const id = crowd.spawn();
  crowd.play(id, 'motion');
  gpu.engine.update(0);
  const vertices = await crowd.readVertices(id);
  const wanted = garmentAt([...skin, ...cloak], pose, rows);
  expect(
    worstGap(
      wanted.map((_, vertex) => new Vector3().fromArray(vertices, vertex * 3)),
      wanted,
    ),
  ).toBeLessThan(2e-3);
  expect(crowd.warnings).toEqual([expect.stringMatching(/no joint for "Tail"/)]);
});

describeCorpus('real files', () => {
  test("a VRM's springs and expressions work as before once a garment has added joints and morphs", async () => {
    const avatar = await loadCharacter(corpusSource('godot-vrm/Godette_vrm_v4.vrm'));
    const head = avatar.skeleton.names[avatar.skeleton.joint('humanoid:Head')];
    const skeleton = createSkeleton({
      joints: [{ name: head }, { name: 'Plume', parent: 0 }],
      morphs: ['ruffle'],
    });
    const positions = [0, 0, 0, 0.1, 0, 0, 0, 0.1, 0];
    const plume = createMesh({
      skeleton,
      joint: 'Plume',
      positions,
      morphTargets: [{ morph: 0, positions }],
    });
    const dressed = createCharacter({ skeleton: avatar.skeleton, meshes: [...avatar.meshes, plume] });
    expect(dressed.skeleton.jointCount).toBe(avatar.skeleton.jointCount + 1);

    const crowds = [];
    for (const character of [avatar, dressed])
      crowds.push(await gpu.crowd({ character, modifiers: avatar.modifiers }));
    const ids = crowds.map((crowd) => crowd.spawn());
    crowds.forEach((crowd, index) => crowd.setMorph(ids[index], 'blink', 1));
    for (let frame = 0; frame < 5; frame++) {
      crowds.forEach((crowd, index) => crowd.setTransform(ids[index], { position: [frame * 0.05, 0, 0] }));
      gpu.engine.update(1 / 60);
    }
    const [plain, withPlume] = await Promise.all(
      crowds.map((crowd, index) => crowd.readVertices(ids[index])),
    );
    expect(
      plain.reduce((worst, value, i) => Math.max(worst, Math.abs(value - withPlume[i])), 0),
    ).toBeLessThan(1e-4);
  });
});
