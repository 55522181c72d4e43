import { ENTRY_KIND } from '../../blend-list/layout.js';
import type { Take } from './take.js';

/**
 * The phase at which a clip starts, and with it each cycle of a loop. Backward that is the clip's end, which ping-pong
 * reaches half-way from phase 0 to 1.
 */
export function startPhase(take: Take, isBackward: boolean): number {
  if (!isBackward) return 0;
  return take.kind === ENTRY_KIND.pingPong ? 0.5 : 1;
}
