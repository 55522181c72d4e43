import { createEngine, loadCharacter, ragdoll, type Crowd } from 'phalanx-gpu';
import { ModifierRig } from '../../src/modifiers/stack/modifier-rig.js';
import { fitRagdoll } from '../../src/ragdoll/fit/fit-ragdoll.js';
import { gpuDone } from '../gpu-timing.js';
import { walkingHumanoid } from '../humanoid.js';
import { DT } from '../main-thread.js';
import { RapierPeer, type Throw } from '../ragdolls/rapier-peer.js';
import type { Scenario } from '../scenario.js';
import { median, timeInTurns } from '../timing.js';

const CHARACTER = 'quaternius/AnimationLibrary_Godot_Standard.gltf';
/** From standing to just after the body has hit the ground, which is before the first one sleeps. */
const STEPS = 60;
/** Metres. No ragdoll reaches another, so Rapier finds no contacts between them. */
const SPACING = 16;
/** A larger world would take Rapier minutes. */
const MAX_PEER_COUNT = 1000;
const GOLDEN_ANGLE = 2.399963;

/** Every way round, at 1 to 4 m/s along the ground and up to 2 m/s upward. */
function throwsOf(count: number): Throw[] {
  const columns = Math.ceil(Math.sqrt(count));
  return Array.from({ length: count }, (_, index) => {
    const [angle, speed] = [index * GOLDEN_ANGLE, 1 + (index % 7) / 2];
    return {
      position: [(index % columns) * SPACING, 0.02, Math.floor(index / columns) * SPACING],
      velocity: [speed * Math.cos(angle), (index % 5) / 2, speed * Math.sin(angle)],
    };
  });
}

const mean = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** Milliseconds for each step of one whole fall. It ends with the characters lying on the ground. */
async function timeFall(crowd: Crowd, ids: Uint32Array, throws: readonly Throw[]): Promise<number> {
  const { engine } = crowd;
  crowd.ragdoll().stop(ids);
  crowd.setTransform(ids, { position: throws.flatMap(({ position }) => position) });
  engine.advance(DT);
  await engine.sync();
  crowd.ragdoll().start(ids, { velocity: throws.flatMap(({ velocity }) => velocity) });
  engine.advance(0);
  await engine.sync();
  const start = performance.now();
  for (let step = 0; step < STEPS; step++) engine.advance(DT);
  await gpuDone(engine.device);
  const ms = (performance.now() - start) / STEPS;
  await engine.sync();
  return ms;
}

export default {
  measures:
    'one step of falling ragdolls, until the GPU is done; Rapier with the same bodies, joints and limits',
  target: { atLeast: 2 },
  counts: [1000, 10_000],
  async run({ device, count, corpusFile }) {
    const file = corpusFile(CHARACTER);
    const character = file ? await loadCharacter(file) : walkingHumanoid();
    const model = fitRagdoll(new ModifierRig(character, 'ragdoll'));
    const engine = await createEngine({ device });
    const crowd = await engine.createCrowd({ character, modifiers: [ragdoll({ maxAwake: count })] });
    const ids = crowd.spawnMany(count);
    const throws = throwsOf(count);
    const peerThrows = throws.slice(0, MAX_PEER_COUNT);

    let peerHeights: number[] = [];
    const rapier = async (): Promise<number> => {
      const peer = await RapierPeer.create(model, peerThrows);
      // Its first step builds the broad phase, as our first update captures the poses.
      peer.step();
      const start = performance.now();
      for (let step = 0; step < STEPS; step++) peer.step();
      const ms = (performance.now() - start) / STEPS;
      peerHeights = peer.heights;
      peer.destroy();
      return (ms * count) / peerThrows.length;
    };
    const phalanx = (): Promise<number> => timeFall(crowd, ids, throws);
    const times = await timeInTurns({ phalanx, rapier }, { warmUp: 0, rounds: 3, frames: 1 });

    const { awake } = crowd.ragdoll().counts;
    if (awake < 0.98 * count) throw new Error(`Only ${awake} of ${count} ragdolls were awake to the end.`);
    engine.pose();
    const hips = await crowd.readJoints(ids.slice(0, MAX_PEER_COUNT), {
      joints: [model.bodies[0].name],
      space: 'world',
    });
    engine.destroy();
    const [ms, baselineMs] = [median(times.phalanx), median(times.rapier)];
    return {
      ms,
      baselineMs,
      ratio: baselineMs / ms,
      figures: {
        bodiesEach: model.bodies.length,
        awakeAtEndRagdolls: awake,
        phalanxHipsHeightMetres: mean(peerThrows.map((_, index) => hips[index * 16 + 13])),
        rapierHipsHeightMetres: mean(peerHeights),
      },
      notes: [
        'The target is for SwiftShader. On lavapipe it is 6.',
        "Phalanx's step also writes the poses and reports to the CPU. Rapier runs on one thread, and nothing is read from it.",
        ...(file ? [] : ['The corpus is absent, so the character is generated.']),
        ...(peerThrows.length < count ? [`Rapier's time is scaled up from ${MAX_PEER_COUNT} ragdolls.`] : []),
      ],
    };
  },
} satisfies Scenario;
