// By default a few clips and frames of each source are measured. PHALANX_THOROUGH=1 measures every frame.
import { loadCharacter, mapBones, retarget } from 'phalanx-gpu';
import { beforeAll, describe, expect, test } from 'vitest';
import { BoneSearch } from '../../src/humanoid/search/bone-search.js';
import { sampleClip } from '../../src/assets/sample-pose.js';
import { corpusFiles, corpusSource, describeCorpus } from '../support/corpus.js';
import { HUMANOIDS, loadHumanoid } from './corpus-rigs.js';
import { compare, footClearance, frameTimes, worstSlide } from './measure.js';

const isThorough = Boolean(process.env.PHALANX_THOROUGH);
const SOURCES = Object.keys(HUMANOIDS).filter((file) => !/mesh2motion|\.vrm$/.test(file));

describeCorpus('retargeting the corpus', () => {
  const loaded = new Map();
  const named = (pattern) => [...loaded.values()].find(({ file }) => pattern.test(file));
  beforeAll(async () => {
    for (const file of Object.keys(HUMANOIDS)) loaded.set(file, await loadHumanoid(file));
  });

  /** Calls `visit` for the source's clips on every character that has a mesh. */
  async function onEveryTarget(source, pinFeet, visit) {
    const { names } = source.character.clips;
    const clips = names.filter(
      (name, i) => isThorough || i % Math.ceil(names.length / 4) === 0 || /_RM|Dodge_Left|dash/.test(name),
    );
    for (const target of loaded.values()) {
      if (target === source || target.character.meshes.length === 0) continue;
      const result = await retarget(source.character, target.character, { clips, pinFeet });
      for (const name of clips)
        visit(target, source.character.clips.get(name), result.clips.get(name), `${name} on ${target.file}`);
    }
  }

  test('nothing else is taken for a humanoid', async () => {
    for (const file of corpusFiles(/Fox|horse|kenney.*glb|Tentacle|rigged_simple/)) {
      const beast = await loadCharacter(corpusSource(file));
      expect(beast.skeleton.humanoid.size, file).toBe(0);
      await expect(retarget(beast, named(/Knight/).character)).rejects.toThrow(
        /not a humanoid.*LeftLowerArm/,
      );
    }
  });

  test.each([
    [
      /Knight/,
      { Root: 'root', Hips: 'hips', Neck: null, Head: 'head', LeftHand: 'wrist.l', RightFoot: 'foot.r' },
    ],
    [
      /Robot/,
      {
        Hips: 'Body',
        Spine: 'Abdomen',
        LeftLowerArm: 'LowerArm.L',
        LeftFoot: 'Foot.L',
        RightThumbProximal: 'Thumb.R',
      },
    ],
    [
      /quaternius/,
      { UpperChest: 'DEF-spine.003', LeftShoulder: 'DEF-shoulder.L', RightLittleDistal: 'DEF-f_pinky.03.R' },
    ],
    [
      /01_01/,
      {
        LeftUpperLeg: 'LeftUpLeg',
        LeftLowerLeg: 'LeftLeg',
        LeftUpperArm: 'LeftArm',
        LeftIndexProximal: null,
      },
    ],
    [
      /131_01/,
      {
        LeftUpperLeg: 'LeftHip',
        LeftUpperArm: 'LeftShoulder',
        LeftShoulder: 'LeftCollar',
        RightHand: 'RightWrist',
      },
    ],
  ])('the bones of %s', (pattern, bones) =>
    expect(mapBones(named(pattern).character).bones).toMatchObject(bones),
  );

  test('a rest pose in mid-jump is replaced by the bind pose, or else warned of', async () => {
    const [{ character: source }, { character: target }] = [named(/cesium/), named(/mannequiny/)];
    expect((await retarget(source, target)).report.warnings).toEqual([]);
    expect((await retarget(source, target.skeleton)).report.warnings).toEqual([
      expect.stringContaining('rests in mid-action'),
    ]);
  });

  test("detection agrees with the VRM files' own maps", () => {
    for (const { file, character } of loaded.values()) {
      if (!file.includes('.vrm')) continue;
      const found = new BoneSearch(character.skeleton).detection().bones;
      // Which of five fingers a hand of four leaves out is the author's choice.
      for (const [bone, joint] of character.skeleton.humanoid)
        if (!bone.includes('Little')) expect(found.get(bone), `${file} ${bone}`).toBe(joint);
    }
  });

  test("a VRMA's expression and gaze reach a VRM", async () => {
    const [{ character: source }, { character: target }] = [named(/test\.vrma/), named(/Godette/)];
    const [clip] = (await retarget(source, target)).clips;
    const [own] = source.clips;
    const time = frameTimes(own).find(
      (at) => sampleClip(own, at).morphs[source.skeleton.morph('happy')[0].morph] > 0.9,
    );
    const [{ morph, weight }] = target.skeleton.morph('happy');
    expect(sampleClip(clip, time).morphs[morph]).toBeGreaterThan(0.9 * weight);

    const { character: eyed } = named(/debug_robot/);
    const [gazing] = (await retarget(source, eyed)).clips;
    expect(
      gazing.tracks.find(({ target }) => target === eyed.skeleton.joint('LeftEye')).times.length,
    ).toBeGreaterThan(1);
  });

  describe.each(SOURCES)('%s on every character', (file) => {
    test('limbs, twist, height and travel follow', async () => {
      const source = loaded.get(file);
      await onEveryTarget(source, false, (target, own, clip, label) => {
        const times = frameTimes(own, isThorough ? Infinity : 8);
        const worst = compare(source.rig, own, target.rig, clip, times);
        expect(worst.direction, label).toBeLessThan(0.5);
        expect(worst.travel, label).toBeLessThan(0.002);
        expect(worst.palm, label).toBeLessThan(25);
        expect(worst.twist, label).toBeLessThan(20);
        for (const time of times) {
          const pose = source.rig.pose(own, time);
          const wanted = footClearance(source.rig, pose, source.standing);
          if (Math.abs(wanted) > 0.03 || pose.hips.y < 0.8 * source.rig.legLength) continue;
          const got = footClearance(target.rig, target.rig.pose(clip, time), target.standing);
          const hasToes = source.hasToes && target.hasToes;
          expect(got - wanted, label).toBeGreaterThan(hasToes ? -0.03 : -0.15);
          if (got - wanted < 0.03) continue;
          // Joints may be higher than that only if the foot stands on an edge of its sole.
          const gap = target.soleHeight(clip, time) - Math.max(wanted, 0);
          expect(gap, `${label} at ${time} s`).toBeLessThan(0.02);
        }
      });
    });

    test('pinned contacts hold within 1% of the leg', async () => {
      const source = loaded.get(file);
      await onEveryTarget(source, true, (target, own, clip, label) => {
        const times = frameTimes(own).slice(0, isThorough ? Infinity : 150);
        expect(worstSlide(source.rig, own, target.rig, clip, times).slide, label).toBeLessThan(0.01);
      });
    });
  });
});
