// The WGSL of footPlacement, apart from its ground, and the size of what it remembers.
import bodyMotion from '../../../shaders/modifiers/ground/body-motion.wgsl?raw';
import edges from '../../../shaders/modifiers/ground/edges.wgsl?raw';
import followGround from '../../../shaders/modifiers/ground/follow-ground.wgsl?raw';
import footClearance from '../../../shaders/modifiers/ground/foot-clearance.wgsl?raw';
import footContact from '../../../shaders/modifiers/ground/foot-contact.wgsl?raw';
import footLock from '../../../shaders/modifiers/ground/foot-lock.wgsl?raw';
import main from '../../../shaders/modifiers/ground/foot-placement.wgsl?raw';
import foothold from '../../../shaders/modifiers/ground/foothold.wgsl?raw';
import history from '../../../shaders/modifiers/ground/history.wgsl?raw';
import legPose from '../../../shaders/modifiers/ground/leg-pose.wgsl?raw';
import legReach from '../../../shaders/modifiers/ground/leg-reach.wgsl?raw';
import pelvis from '../../../shaders/modifiers/ground/pelvis.wgsl?raw';
import sole from '../../../shaders/modifiers/ground/sole.wgsl?raw';
import stance from '../../../shaders/modifiers/ground/stance.wgsl?raw';
import solver from '../../../shaders/modifiers/ik/two-bone-solver.wgsl?raw';

export const FOOT_SHADERS: readonly string[] = [
  solver,
  main,
  history,
  sole,
  followGround,
  edges,
  foothold,
  pelvis,
  legPose,
  // Only the lock runs these.
  bodyMotion,
  footContact,
  stance,
  footLock,
  footClearance,
  legReach,
];

/** The vectors in each of history.wgsl's two banks. foot-placement.wgsl has their layout. */
export function bankVectorCount(legCount: number, lock: boolean): number {
  return 3 + 3 * legCount + (lock ? 3 + 6 * legCount : 0);
}
