import { SIDES } from '../profile.js';

/** A guess that the user should check. */
export interface Doubt {
  /** A bone map that gives all of these settles it. */
  readonly bones: readonly string[];
  /** Whole sentences, without the skeleton's name. */
  readonly message: string;
}

/** @param bones Without their side. */
export function doubtBothSides(bones: readonly string[], message: string): Doubt {
  return { bones: SIDES.flatMap((side) => bones.map((bone) => side + bone)), message };
}
