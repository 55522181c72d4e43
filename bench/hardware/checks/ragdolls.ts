// The solver depends on private arrays, on long chains of float arithmetic and on atan. It is judged by geometry.
import { explode, ragdoll, type Engine } from 'phalanx-gpu';
import { Vector3 } from 'three';
import { centerOfMass, depthIn, readBodies } from '../../../test/ragdoll/fall-measures.js';
import { SLOPE_AND_STAIRS, throwRagdolls } from '../../../test/ragdoll/throws.js';
import { seededRandom } from '../../../test/support/random.js';
import { walkingHumanoid } from '../../humanoid.js';
import { DT } from '../../main-thread.js';
import type { Check } from '../check.js';
import { CHECK_COUNT, worst } from '../poses.js';

function run(engine: Engine, steps: number): Promise<void> {
  for (let step = 0; step < steps; step++) engine.advance(DT);
  engine.pose();
  return engine.sync();
}

export default {
  async 'thrown onto a slope and stairs, they keep their limbs and limits, stay above the ground and sleep'(
    engine,
  ) {
    const modifiers = [ragdoll({ ground: SLOPE_AND_STAIRS })];
    const crowd = await engine.createCrowd({ character: walkingHumanoid(), modifiers });
    const found = await throwRagdolls(crowd, { count: CHECK_COUNT, random: seededRandom(1), stride: 4 });
    engine.destroy();
    return {
      stretchPercent: [100 * found.stretch, 1],
      pastLimitDegrees: [found.limitDegrees, 5],
      depthMm: [1000 * found.depthMetres, 20],
      awakeSeconds: [found.secondsToSleep, 8],
    };
  },

  async 'they fly on a parabola, and come to rest on a box'(engine) {
    const top = 1;
    const colliders = [{ center: [0, 0, 0], size: [100, 2 * top, 100], yaw: 0.3 }];
    const crowd = await engine.createCrowd({
      character: walkingHumanoid(),
      modifiers: [ragdoll({ colliders })],
    });
    const { bodies } = crowd.ragdoll();
    const ids = crowd.spawnMany(CHECK_COUNT, { position: [0, 3, 0] });
    crowd.setTransform(ids, { yaw: Array.from(ids, (_, index) => index) });
    engine.update(DT);
    const centers = async (): Promise<Vector3[]> =>
      (await readBodies(crowd, ids)).map((drawn) => centerOfMass(bodies, drawn));
    const before = await centers();
    const [velocity, impulse] = [new Vector3(2, 4, -1), new Vector3(0, 0, 35)];
    crowd.ragdoll().start(ids, { velocity, impulse, joint: 'humanoid:Head' });
    await run(engine, 60);
    const flown = velocity
      .clone()
      .addScaledVector(impulse, 1 / 70)
      .add(new Vector3(0, -9.81 / 2, 0));
    const misses = (await centers()).map((center, index) => center.sub(before[index]).distanceTo(flown));
    await run(engine, 200);
    const depths = (await readBodies(crowd, ids)).map((drawn) => depthIn(({ y }) => y - top, drawn));
    const { awake } = crowd.ragdoll().counts;
    engine.destroy();
    return {
      offParabolaMm: [1000 * worst(misses), 2],
      offBoxMm: [1000 * worst(depths.map(Math.abs)), 20],
      awakeRagdolls: [awake, 0],
    };
  },

  async 'the largest explosion leaves every joint finite'(engine) {
    const crowd = await engine.createCrowd({ character: walkingHumanoid(), modifiers: [ragdoll()] });
    const ids = crowd.spawnMany(8);
    crowd.setTransform(ids, { yaw: Array.from(ids, (_, index) => index) });
    engine.update(DT);
    explode(engine, { position: [0.2, 1.5, 0], radius: 5, speed: 1e30 });
    await run(engine, 30);
    const numbers = await crowd.readJoints(ids);
    const { awake } = crowd.ragdoll().counts;
    engine.destroy();
    return {
      notFiniteNumbers: [numbers.filter((value) => !Number.isFinite(value)).length, 0],
      notThrownRagdolls: [ids.length - awake, 0],
    };
  },
} satisfies Record<string, Check>;
