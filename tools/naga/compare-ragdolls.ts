// The ragdoll solver weighs a contact a million times more than a hand, and switches contacts on at a threshold. So two
// compilers' rounding changes a velocity by a few percent in one step. Only the poses are compared, which an error in
// the velocities would move too.
import { BODY, HEADER, RAGDOLLS_PER_BLOCK } from '../../src/ragdoll/layout.js';

/** About 2 degrees, or 2 cm: what a limb moves when a contact begins one substep later. */
export const RAGDOLL_TOLERANCE = 0.02;

/** A copy of `ragdollStates`, with every body's velocities and the sleep timers at zero. */
export function withoutVelocities(states: Uint8Array, model: Uint8Array): Uint8Array<ArrayBuffer> {
  const bodyCount = new DataView(model.buffer, model.byteOffset).getUint32(0, true);
  const vectorsEach = HEADER.vectors + bodyCount * BODY.vectors;
  const copy = states.slice();
  const runBytes = RAGDOLLS_PER_BLOCK * 16;
  for (let run = 0; run * runBytes < copy.length; run++) {
    const vector = run % vectorsEach;
    const part = (vector - HEADER.vectors) % BODY.vectors;
    if (vector === HEADER.status || part === BODY.velocity || part === BODY.angularVelocity)
      copy.fill(0, run * runBytes, (run + 1) * runBytes);
  }
  return copy;
}
