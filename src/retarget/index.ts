export { humanoidProfile, type ProfileBone, type RigProfile } from '../humanoid/profile.js';
export {
  mapBones,
  parseBoneMap,
  type BoneAssignments,
  type BoneMap,
  type BoneReport,
  type MapBonesOptions,
} from './bone-map.js';
export type { ModelAxes, RetargetOptions } from './retarget-options.js';
export { retarget, type RetargetReport, type RetargetResult } from './retarget.js';
