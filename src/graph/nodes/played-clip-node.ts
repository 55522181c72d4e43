import type { ClipInstance } from '../runtime/clip-instance.js';
import type { EvaluationContext } from '../runtime/evaluation-context.js';
import { SIGNED_RANGE, type StateField } from '../runtime/state-layout.js';
import { CLIP_STATE, ClipNode, clipStateFields } from './clip-node.js';

/** `clip` is the index of a `ClipRequest`. */
export const PLAYED_CLIP = { clip: 0, speed: 1, clock: 2, size: 2 + CLIP_STATE.size } as const;

/** The clip and its speed, without the clock. */
export function requestFields(at: number): StateField[] {
  return [
    { name: 'clip', at: at + PLAYED_CLIP.clip, role: 'clip' },
    { name: 'speed', at: at + PLAYED_CLIP.speed, range: SIGNED_RANGE },
  ];
}

export function playedClipFields(at: number): StateField[] {
  return [...requestFields(at), ...clipStateFields(at + PLAYED_CLIP.clock)];
}

/** A clip node whose clip and speed are part of each character's state. A reset keeps those two. */
export class PlayedClipNode extends ClipNode {
  /** @param at The offset of the `PLAYED_CLIP`. */
  constructor(at: number) {
    super(at + PLAYED_CLIP.clock);
    this.start = at;
    this.end = at + PLAYED_CLIP.size;
  }

  override instance({ state, clips }: EvaluationContext, base: number): ClipInstance {
    return clips.instance(state[base + this.start + PLAYED_CLIP.clip] | 0);
  }

  override speed({ state }: EvaluationContext, base: number): number {
    return state[base + this.start + PLAYED_CLIP.speed];
  }
}
