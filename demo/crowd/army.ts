// The crowds, their graph and their modifiers: all that the page asks of Phalanx is set up here.
import {
  blend2,
  blendSpace1D,
  clip,
  footPlacement,
  lookAt,
  oneShot,
  proportions,
  springBones,
  standOnGround,
  stateMachine,
  type Crowd,
  type Engine,
  type Heightfield,
} from 'phalanx-gpu';
import { BODY_COLLIDERS, CAPE_CHAINS, loadHoplite } from '../shared/models/hoplite.js';
import { createShield, createSpear } from '../shared/models/props.js';
import { HILL_HEIGHT } from './hills.js';

export interface Army {
  readonly soldiers: Crowd;
  readonly props: readonly { crowd: Crowd; joint: string }[];
}

/** Metres a second. */
export const WALK = 1.05;
export const RUN = 6.5;
export const SMALLEST_SCALE = 0.9;

const ARMS = { subtrees: ['LeftShoulder', 'RightShoulder'] };

const onBothSides = (...bones: string[]): string[] =>
  bones.flatMap((bone) => [`Left${bone}`, `Right${bone}`]);

/** The bones whose lengths differ between soldiers. Four numbers take 16 bytes a soldier, and a fifth would take 32. */
export const BUILD = {
  legs: onBothSides('UpperLeg', 'LowerLeg'),
  arms: onBothSides('UpperArm', 'LowerArm'),
  spine: ['Spine', 'Chest', 'UpperChest'],
  shoulders: onBothSides('Shoulder'),
};

const legs = stateMachine({
  states: {
    move: blendSpace1D('speed', [
      [0, clip('idle')],
      [WALK, clip('walk', { velocity: 'auto' })],
      [RUN, clip('run', { velocity: 'auto', speed: 0.8 })],
    ]),
    leap: blendSpace1D(
      'speed',
      [0, RUN].map((speed) => [speed, clip('leap', { loop: 'none', velocity: [0, 0, speed] })]),
    ),
    land: clip('land', { loop: 'none', section: [0, 0.6] }),
    roll: clip('roll', { loop: 'none', velocity: [0, 0, 4.5] }),
  },
  transitions: [
    { from: 'move', to: 'leap', trigger: 'jump', fade: 0.12 },
    { from: 'move', to: 'roll', trigger: 'roll', fade: 0.15 },
    { from: 'leap', to: 'move', when: 'speed > 3', switch: 'atEnd', fade: 0.15 },
    { from: 'leap', to: 'land', when: 'speed <= 3', switch: 'atEnd', fade: 0.08 },
    { from: ['land', 'roll'], to: 'move', auto: true, switch: 'atEnd', fade: 0.3 },
  ],
});
const armed = blend2('armed', legs, clip('carry'), { mask: ARMS });
const graph = oneShot('cheer', armed, clip('cheer'), {
  fadeIn: 0.25,
  fadeOut: 0.35,
  mask: { subtrees: ['RightShoulder'] },
});

export async function createArmy(engine: Engine, ground: Heightfield, maxVisible: number): Promise<Army> {
  const soldiers = await engine.createCrowd({
    character: await loadHoplite(),
    graph,
    rootMotion: true,
    tickRate: { fullWithin: 30, longestInterval: 5 },
    modifiers: [
      standOnGround({ ground, range: HILL_HEIGHT / SMALLEST_SCALE }),
      proportions({ groups: BUILD }),
      footPlacement({ ground }),
      lookAt({ joints: { UpperChest: 1, Neck: 2, Head: 3 }, yaw: 1.3, pitch: 0.7, halfLife: 0.12 }),
      springBones({
        chains: CAPE_CHAINS,
        preset: 'cape',
        colliders: BODY_COLLIDERS,
        wind: [0.9, 0, -0.4],
        gusts: 0.8,
      }),
    ],
    maxVisible,
  });
  // A prop plays no clip, so sharing its pose would only take memory.
  const limits = { maxVisible, animationLod: { poses: 0 } };
  const props = [
    { crowd: await engine.createCrowd({ character: createSpear(), ...limits }), joint: 'RightHand' },
    { crowd: await engine.createCrowd({ character: createShield(), ...limits }), joint: 'LeftLowerArm' },
  ];
  return { soldiers, props };
}

/**
 * Allows for the coarsest mesh of everyone who may be in view, and `detail` triangles more. A fixed budget would be
 * used up by a large army's far ranks, and leave nothing for the near ones.
 */
export function budgetTriangles({ soldiers, props }: Army, maxVisible: number, detail: number): void {
  const visible = Math.min(soldiers.count, maxVisible);
  soldiers.setLimits({ triangleBudget: visible * 80 + detail * 0.8 });
  for (const { crowd } of props) crowd.setLimits({ triangleBudget: visible * 16 + detail * 0.1 });
}
