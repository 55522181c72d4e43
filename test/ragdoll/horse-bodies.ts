// Bodies for the corpus's four-legged animals. Both face +Z, so a positive angle about +X swings a hoof backward.
const hinge = (joint, min, max) => ({ joint, limit: { hinge: [1, 0, 0], min, max } });
const cone = (joint, cone) => ({ joint, limit: { cone } });

/** For mesh2motion/horse-animations.glb. */
export const HORSE_BODIES = [
  'hips',
  cone('spine_2', 0.3),
  'spine_5',
  'head',
  cone('tail_1', 1.4),
  ...['l', 'r'].flatMap((side) => [
    cone(`front_leg_upper_${side}`, 1.2),
    hinge(`front_leg_lower_${side}`, 0, 2.2),
    hinge(`front_leg_ankle_${side}`, -0.5, 1.4),
    cone(`back_leg_upper_${side}`, 0.7),
    { joint: `back_leg_ankle_${side}`, limit: 'hinge' },
    hinge(`back_leg_foot_${side}`, -0.5, 1.4),
  ]),
];

/** For khronos/Fox.glb. */
export const FOX_BODIES = [
  'b_Hip_01',
  'b_Spine02_03',
  cone('b_Head_05', 0.8),
  cone('b_Tail01_012', 0.9),
  ...['b_RightUpperArm_06', 'b_LeftUpperArm_09', 'b_LeftLeg01_015', 'b_RightLeg01_019'].map((joint) =>
    cone(joint, 0.9),
  ),
  ...['b_RightForeArm_07', 'b_LeftForeArm_010'].map((joint) => hinge(joint, -2, 0)),
  ...['b_LeftLeg02_016', 'b_RightLeg02_020', 'b_LeftFoot01_017', 'b_RightFoot01_021'].map((joint) => ({
    joint,
    limit: 'hinge',
  })),
];
