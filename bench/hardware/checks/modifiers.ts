// Modifiers have no CPU version, so these check what each one promises.
import {
  aim,
  boneOverride,
  ccdIk,
  clip,
  createHeightfield,
  fabrikIk,
  footPlacement,
  jacobianIk,
  lookAt,
  splineIk,
  springBones,
  standOnGround,
  twoBoneIk,
  type Crowd,
  type Engine,
  type Modifier,
} from 'phalanx-gpu';
import { vec3d } from 'wgpu-matrix';
import { HAIR } from '../../humanoid.js';
import type { Check, Errors } from '../check.js';
import {
  distanceMm,
  errorAgainstCpuMm,
  FAR_AWAY,
  positionOf,
  readGpuPoses,
  spawnCrowd,
  worst,
  type JointMatrices,
} from '../poses.js';

const ARM = { root: 'LeftShoulder', tip: 'LeftHand' };
/** The chain solvers promise 0.5% of the chain's length, which is 0.66 m. */
const CHAIN_MM = 3.3;

const degreesBetween = (a: Float64Array, b: Float64Array): number =>
  (Math.atan2(vec3d.length(vec3d.cross(a, b)), vec3d.dot(a, b)) * 180) / Math.PI;

const cpuPosition = (crowd: Crowd, id: number, joint: string, space: 'world' | 'model'): Float64Array =>
  positionOf(crowd.jointMatrix(id, joint, new Float64Array(16), space));

/** The worst change in the length of a bone, of all that the clips do not stretch. */
function boneStretchMm({ character: { skeleton } }: Crowd, poses: JointMatrices[]): number {
  const { names, parents, rest } = skeleton;
  const bones = [...names.keys()].filter((joint) => parents[joint] > skeleton.joint('Root'));
  return worst(
    poses.flatMap((pose) =>
      bones.map((joint) => {
        const restMm = 1000 * Math.hypot(...rest.translations.subarray(joint * 3, joint * 3 + 3));
        const [end, start] = [joint, parents[joint]].map((each) => positionOf(pose(names[each])));
        return Math.abs(distanceMm(start, end) - restMm);
      }),
    ),
  );
}

/**
 * Gives each character a world target, at `offset` from where `joint` is animated, and measures the miss in model space.
 * The right arm and leg must stay as they are animated.
 */
async function checkTarget(
  engine: Engine,
  modifier: Modifier,
  { joint, offset, centre }: { joint: string; offset: number[]; centre?: number[] },
  measure: (poses: JointMatrices[], targets: Float64Array[]) => Errors,
): Promise<Errors> {
  const { crowd, ids, random } = await spawnCrowd(
    engine,
    { graph: clip('walk'), modifiers: [modifier] },
    centre,
  );
  engine.advance(0.7);
  const targets = ids.map((id) => {
    const jittered = offset.map((part) => part + 0.06 * (random() - 0.5));
    const target = vec3d.add(cpuPosition(crowd, id, joint, 'model'), jittered);
    const turned = vec3d.transformQuat(target, crowd.rotation(id));
    crowd.modifier(modifier.name).setTarget(id, vec3d.add(turned, crowd.position(id)));
    return target;
  });
  engine.pose();
  const poses = await readGpuPoses(crowd, ids);
  return {
    ...measure(poses, targets),
    otherJointsMm: [await errorAgainstCpuMm(crowd, ids, 'model', ['RightIndexDistal', 'RightToes']), 0.5],
    ...(modifier.kind !== 'boneOverride' && { boneStretchMm: [boneStretchMm(crowd, poses), 0.05] }),
  };
}

function checkReach(engine: Engine, modifier: Modifier, limitMm: number, centre?: number[]): Promise<Errors> {
  const place = { joint: 'LeftUpperArm', offset: [0.2, -0.15, 0.25], centre };
  return checkTarget(engine, modifier, place, (poses, targets) => ({
    missMm: [worst(poses.map((pose, i) => distanceMm(positionOf(pose('LeftHand')), targets[i]))), limitMm],
  }));
}

/** The head's +z must point at a target that is in front of it in every frame of the walk. */
function checkGaze(engine: Engine, modifier: Modifier): Promise<Errors> {
  return checkTarget(engine, modifier, { joint: 'Head', offset: [0.5, 0.2, 3] }, (poses, targets) => {
    const errors = poses.map((pose, i) =>
      degreesBetween(pose('Head').subarray(8, 11), vec3d.subtract(targets[i], positionOf(pose('Head')))),
    );
    return { missDegrees: [worst(errors), 0.5] };
  });
}

/** With no stiffness, the hair of a character at rest must come to hang straight down. */
async function checkSprings(engine: Engine, centre?: number[]): Promise<Errors> {
  const springs = springBones({ chains: [HAIR[0]], stiffness: 0, gravity: 1, damping: 0.3 });
  const { crowd, ids } = await spawnCrowd(engine, { graph: clip('run'), modifiers: [springs] }, centre);
  for (let frame = 0; frame < 150; frame++) {
    if (frame === 10) crowd.setSpeed(ids, 0);
    engine.update(1 / 15);
  }
  const poses = await readGpuPoses(crowd, ids);
  const slants = poses.map((pose) => {
    const [root, tip] = [HAIR[0], HAIR[7]].map((joint) => positionOf(pose(joint)));
    return degreesBetween(vec3d.subtract(tip, root), vec3d.create(0, -1, 0));
  });
  return { slantDegrees: [worst(slants), 1], boneStretchMm: [boneStretchMm(crowd, poses), 0.05] };
}

export default {
  // It promises 0.01% of the limb's length, which is 0.54 m.
  twoBoneIk: (engine) => checkReach(engine, twoBoneIk({ tip: 'LeftHand' }), 0.054),
  'twoBoneIk, 100 km from the origin': (engine) =>
    checkReach(engine, twoBoneIk({ tip: 'LeftHand' }), 0.1, FAR_AWAY),
  fabrikIk: (engine) => checkReach(engine, fabrikIk(ARM), CHAIN_MM),
  ccdIk: (engine) => checkReach(engine, ccdIk(ARM), CHAIN_MM),
  jacobianIk: (engine) => checkReach(engine, jacobianIk(ARM), CHAIN_MM),
  boneOverride: (engine) => checkReach(engine, boneOverride({ joint: 'LeftHand' }), 0.05),
  lookAt: (engine) => checkGaze(engine, lookAt({ yaw: Math.PI, pitch: Math.PI / 2 })),
  aim: (engine) => checkGaze(engine, aim({ joint: 'Head', axis: [0, 0, 1] })),

  // A curve through one point is a straight line.
  splineIk: (engine) => {
    const modifier = splineIk({ root: HAIR[0], tip: HAIR[7], points: 1 });
    return checkTarget(engine, modifier, { joint: HAIR[0], offset: [0.3, 0, -0.6] }, (poses, targets) => {
      const errors = poses.map((pose, i) => {
        const [root, tip] = [HAIR[0], HAIR[7]].map((joint) => positionOf(pose(joint)));
        return degreesBetween(vec3d.subtract(tip, root), vec3d.subtract(targets[i], root));
      });
      return { missDegrees: [worst(errors), 0.5] };
    });
  },

  // Some invocations of a group leave at once, and the others must not depend on them.
  async 'twoBoneIk, with free slots between characters'(engine) {
    const modifiers = [twoBoneIk({ tip: 'LeftHand' })];
    const { crowd, ids } = await spawnCrowd(engine, { graph: clip('walk'), modifiers });
    crowd.despawn(ids.filter((_, index) => index % 2 === 0));
    engine.update(0.7);
    return { jointsMm: [await errorAgainstCpuMm(crowd, [...crowd.ids()], 'model', ['LeftHand']), 0.5] };
  },

  springBones: (engine) => checkSprings(engine),
  'springBones, 100 km from the origin': (engine) => checkSprings(engine, FAR_AWAY),

  async 'standOnGround and footPlacement'(engine) {
    const ground = createHeightfield({ heights: [0, 4, 2, 6], columns: 2, cellSize: 40, origin: [-20, -20] });
    const modifiers = [standOnGround({ ground }), footPlacement({ ground })];
    const { crowd, ids } = await spawnCrowd(engine, { modifiers });
    engine.update(0.1);
    const poses = await readGpuPoses(crowd, ids, 'world');
    const heightMm = ([x, y, z]: Float64Array): number => 1000 * (y - ground.heightAt(x, z));
    // A foot turns to lie along the slope of 11%, which lifts its ankle by 0.5 mm.
    const ankleErrors = ids.flatMap((id, index) =>
      ['LeftFoot', 'RightFoot'].map((foot) => {
        const animatedMm = 1000 * cpuPosition(crowd, id, foot, 'model')[1];
        return Math.abs(heightMm(positionOf(poses[index](foot))) - animatedMm);
      }),
    );
    return {
      rootHeightMm: [worst(poses.map((pose) => Math.abs(heightMm(positionOf(pose('Root')))))), 0.1],
      ankleHeightMm: [worst(ankleErrors), 2],
      boneStretchMm: [boneStretchMm(crowd, poses), 0.05],
    };
  },
} satisfies Record<string, Check>;
