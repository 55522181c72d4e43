import { ENTRY_KIND, NO_MASK, sampleCode } from '../../blend-list/layout.js';
import { ClipNode } from '../../graph/nodes/clip-node.js';
import type { SyncedClipNode } from '../../graph/nodes/sync-nodes.js';
import type { ClipInstance } from '../../graph/runtime/clip-instance.js';

export const SYNCED = -1;

/** What is the same for everyone who plays one input of a blend from one clip set. */
export class BlendClip {
  /** The offset of the clip's own clock, or `SYNCED`. */
  readonly clockAt: number;
  readonly speed: number;
  /** Whether the clip is a whole loop. Any other clip makes evaluations expire, which only its node can arrange. */
  readonly isPlain: boolean;
  /** The `code` of its blend entry. */
  readonly code: number;
  /** Of a synced clip: seconds in a cycle, the phase by which it leads the group, and its rate over the group's. */
  readonly cycle: number;
  readonly lead: number;
  readonly direction: number;
  readonly hasMarkers: boolean;

  constructor(
    readonly node: ClipNode | SyncedClipNode,
    readonly instance: ClipInstance,
  ) {
    const { clipId, kind, period, loops, isSection, markerPhases } = instance;
    const hasClock = node instanceof ClipNode;
    this.clockAt = hasClock ? node.at : SYNCED;
    this.speed = hasClock ? node.ownSpeed : node.speed;
    this.isPlain = loops && !isSection && (this.speed >= 0 || kind === ENTRY_KIND.repeat);
    this.code = sampleCode(clipId, kind, NO_MASK, 0);
    this.cycle = hasClock ? 0 : period / Math.abs(node.speed);
    this.lead = hasClock || period === 0 ? 0 : node.lead / period;
    this.direction = period === 0 ? 0 : Math.sign(this.speed);
    this.hasMarkers = markerPhases.length > 0;
  }
}
