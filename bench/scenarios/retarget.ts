import {
  createCharacter,
  createSkeleton,
  loadCharacter,
  retarget,
  type BoneMap,
  type Character,
} from 'phalanx-gpu';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { retargetClip } from 'three/addons/utils/SkeletonUtils.js';
import { cycleClip, humanoidSkeleton } from '../humanoid.js';
import type { Scenario } from '../scenario.js';
import { threeCharacter, toThreeClip } from '../three-peer.js';
import { median, timeInTurns } from '../timing.js';

const CLIP_COUNT = 76;
const ROUNDS = { warmUp: 1, rounds: 3, frames: 1 };

function generatedSource(): Character {
  const skeleton = humanoidSkeleton();
  const clips = Array.from({ length: CLIP_COUNT }, (_, i) =>
    cycleClip(skeleton, { name: `clip ${i}`, duration: 1 + (i % 4) / 5, swing: 0.3 }),
  );
  return createCharacter({ skeleton, clips });
}

/** The generated humanoid again, a fifth taller. */
function generatedTarget(): Character {
  const { names, parents, rest } = humanoidSkeleton();
  const joints = names.map((name, joint) => ({
    name,
    parent: parents[joint],
    translation: rest.translations.slice(joint * 3, joint * 3 + 3).map((value) => value * 1.2),
  }));
  return createCharacter({ skeleton: createSkeleton({ joints }) });
}

/** The longest wait, in milliseconds, of a task that is queued again and again while `work` runs. */
async function longestStretch(work: () => Promise<unknown>): Promise<number> {
  const { port1, port2 } = new MessageChannel();
  let [last, longest] = [performance.now(), 0];
  const note = (): void => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  port1.onmessage = () => {
    note();
    port2.postMessage(0);
  };
  port2.postMessage(0);
  await work();
  note();
  port1.close();
  return longest;
}

/** three.js is handed the bone map and the scale that we find. It does not correct rest poses, so it does less. */
function threeRetargeting(source: Character, target: Character, boneMap: BoneMap, scale: number): () => void {
  const [from, to] = [source, target].map(({ skeleton }) => {
    // three.js reads a dot in a track's name as a path.
    const rig = threeCharacter(skeleton, [], 0);
    for (const bone of rig.skeleton.bones) bone.name = THREE.PropertyBinding.sanitizeNodeName(bone.name);
    return Object.assign(rig.root, { skeleton: rig.skeleton });
  });
  const clean = THREE.PropertyBinding.sanitizeNodeName;
  const clips = [...source.clips].map(toThreeClip);
  for (const track of clips.flatMap(({ tracks }) => tracks))
    track.name = track.name.replace(/.*(?=\.)/, clean);
  const names = Object.fromEntries(
    Object.entries(boneMap.target).flatMap(([bone, joint]) =>
      joint && boneMap.source[bone] ? [[clean(joint), clean(boneMap.source[bone])]] : [],
    ),
  );
  return () => {
    for (const clip of clips) {
      const { tracks } = retargetClip(to, from, clip, {
        names,
        hip: clean(boneMap.source.Hips!),
        scale,
        fps: 30,
      });
      if (clip.duration > 0.1 && tracks.length === 0)
        throw new Error(`three.js made nothing of "${clip.name}".`);
    }
  };
}

export default {
  measures: "76 clips retargeted onto another humanoid; three.js's SkeletonUtils.retargetClip",
  target: { atLeast: 1 },
  async run({ corpusFile }) {
    const [knight, human] = ['kaykit/Knight.glb', 'mesh2motion/human-male.glb'].map(corpusFile);
    const notes: string[] = [];
    const figures: Record<string, number> = {};
    let source!: Character;
    let target: Character;
    if (knight && human) {
      // Stretches are measured on the first call, before the compiler has warmed up, as a page would meet them.
      figures.loadLongestStretchMs = await longestStretch(async () => (source = await loadCharacter(knight)));
      target = await loadCharacter(human);
      const isPage = typeof document !== 'undefined';
      if (!isPage) notes.push("three.js's loader needs a page, so only ours was timed.");
      const loads = await timeInTurns<string>(
        {
          phalanxLoadMs: async () => void (await loadCharacter(knight, { cache: false })),
          ...(isPage && { threeLoadMs: async () => void (await new GLTFLoader().loadAsync(knight)) }),
        },
        ROUNDS,
      );
      for (const [name, times] of Object.entries(loads)) figures[name] = median(times);
    } else {
      notes.push(
        'The corpus is absent: a generated humanoid stands in for the Knight, and loading is not timed.',
      );
      [source, target] = [generatedSource(), generatedTarget()];
    }

    figures.retargetLongestStretchMs = await longestStretch(() => retarget(source, target));
    const { boneMap, report } = await retarget(source, target);
    const times = await timeInTurns(
      {
        phalanx: async () => void (await retarget(source, target)),
        pinned: async () => void (await retarget(source, target, { pinFeet: true })),
        three: threeRetargeting(source, target, boneMap, report.scale),
      },
      ROUNDS,
    );
    const [ms, baselineMs] = [median(times.phalanx), median(times.three)];
    const variants = { 'with the feet pinned': { ms: median(times.pinned) } };
    return { ms, baselineMs, ratio: baselineMs / ms, variants, figures, notes };
  },
} satisfies Scenario;
