// How high the target's feet should be, given the source's. follow-footing.wgsl does the same on the GPU.
//
// A stiff foot is one without a toe joint that bends. A sole's dip is how much further below its joint it reaches
// than when it lies flat.
import { vec3d } from '../common/math/index.js';
import type { Posture, Vector } from './posture.js';
import type { Legs, Sole } from './rig.js';
import { levelledDip, soleDip } from './sole.js';

// In leg lengths.
/** How much further than the source's a stiff foot may dip. It leaves room for a heel to strike. */
export const SPARE_DIP = 0.02;
/** Any sole may dip this far. */
const MIN_DIP = 0.005;
/** The higher this is, the sooner a foot that the source lifts stops limiting the body's height. */
const RELEASE = 3;

/** The sole of a foot that does not bend at the toes. */
export function stiffSole({ soles, joints }: Legs, side: number): Sole | undefined {
  return soles?.[side].joint === joints[side][2] ? soles[side] : undefined;
}

const heightOf = ({ positions }: Posture, { up }: Legs, joint: number): number =>
  vec3d.dot(positions[joint], up);

export const ankleRise = (pose: Posture, legs: Legs, side: number): number =>
  heightOf(pose, legs, legs.joints[side][2]) - legs.levels.ankle;

/**
 * How far a foot is off the ground: the lesser of its ankle's and its toe's rise from a flat stance, or of a stiff
 * foot's sole. A sole that penetrates the ground counts as touching, so that the fault is not retargeted.
 */
export function footClearance(pose: Posture, legs: Legs, side: number): number {
  const rise = ankleRise(pose, legs, side);
  const sole = stiffSole(legs, side);
  if (!sole) return Math.min(rise, heightOf(pose, legs, legs.joints[side][3]) - legs.levels.toe);
  return Math.max(rise - soleDip(sole, pose.rotations[sole.joint], legs.up), Math.min(rise, 0));
}

/**
 * In model space: the front of a stiff sole, kept above the ground, or else the toe joint.
 * Undefined for a foot that has only an ankle.
 */
export function toePoint(pose: Posture, legs: Legs, side: number): Vector | undefined {
  const [, , ankle, toe] = legs.joints[side];
  const sole = stiffSole(legs, side);
  if (!sole) return toe === ankle ? undefined : pose.positions[toe];
  const front = vec3d.transformQuat(sole.points[0], pose.rotations[ankle]);
  const sunk = -sole.depth - vec3d.dot(front, legs.up) - Math.max(ankleRise(pose, legs, side), 0);
  vec3d.addScaled(front, legs.up, Math.max(sunk, 0), front);
  return vec3d.add(pose.positions[ankle], front, front);
}

export const footHeight = ({ levels }: Legs): number => Math.max(levels.ankle - levels.ground, 0);

/**
 * The scale for negative clearance.
 * A foot on its side is lower than a flat foot by the foot's own height, whatever the leg's length.
 */
export function sinkingScale(from: Legs, to: Legs): number {
  return Math.min(
    to.length / from.length,
    footHeight(from) > 0 ? footHeight(to) / footHeight(from) : Infinity,
  );
}

/**
 * The clearance that a target's foot should have, given the source's. Below its own height, a foot has stepped down.
 */
export function wantedClearance(from: Legs, to: Legs, clearance: number): number {
  const sunk = Math.max(Math.min(clearance, 0), -footHeight(from));
  return ((clearance - sunk) * to.length) / from.length + sunk * sinkingScale(from, to);
}

export const lowestClearance = (pose: Posture, legs: Legs): number =>
  Math.min(footClearance(pose, legs, 0), footClearance(pose, legs, 1));

/** Compares the feet of two poses, which it reads afresh at each call. Lengths are in the target's units. */
export class Footing {
  constructor(
    private readonly source: Posture,
    private readonly from: Legs,
    private readonly target: Posture,
    private readonly to: Legs,
  ) {}

  /** The rise of the target's body that gives its lower foot the clearance of the source's. */
  lift(): number {
    const { source, from, target, to } = this;
    const lowest = this.wanted(lowestClearance(source, from));
    if (!stiffSole(to, 0)) return lowest - lowestClearance(target, to);
    // A stiff foot can be levelled. So the body sinks until each planted foot is down, or one foot lies flat.
    let [planted, flat] = [Infinity, -Infinity];
    to.soles!.forEach((sole, side) => {
      const dip = levelledDip(sole, target.rotations[sole.joint], to.up, this.bearingDip(side));
      const lift = lowest - ankleRise(target, to, side);
      const lifted = this.wanted(footClearance(source, from, side)) - lowest;
      planted = Math.min(planted, lift + dip + RELEASE * lifted);
      flat = Math.max(flat, lift + Math.min(dip, 0));
    });
    return Math.max(planted, flat);
  }

  /** How far one of the target's soles may dip, once the body has been positioned. */
  maxDip(side: number): number {
    const { source, from, target, to } = this;
    const isStiff = stiffSole(to, side) !== undefined;
    const rise = heightOf(target, to, to.soles![side].joint) - to.levels[isStiff ? 'ankle' : 'toe'];
    const floor = Math.min(this.wanted(lowestClearance(source, from)), 0);
    // A stiff foot that the source lifts keeps some of its clearance, or it would drag.
    const lifted = isStiff ? Math.max(this.wanted(footClearance(source, from, side)), 0) : 0;
    return Math.max(rise - floor - Math.min(lifted, rise - floor) / 2, MIN_DIP * to.length);
  }

  /** The same for a heel, which may reach `allowed` under the ground. */
  maxHeelDip(side: number, allowed: number): number {
    return Math.max(ankleRise(this.target, this.to, side) + allowed, 0) + MIN_DIP * this.to.length;
  }

  /** How far a stiff foot may raise the body. A long foot, tilted like the source's, would raise the body too far. */
  private bearingDip(side: number): number {
    const { source, from, to } = this;
    const dip = Math.max(ankleRise(source, from, side) - footClearance(source, from, side), 0);
    return (dip / from.length + SPARE_DIP) * to.length;
  }

  private wanted(clearance: number): number {
    return wantedClearance(this.from, this.to, clearance);
  }
}
