import { NO_MASK } from '../../blend-list/layout.js';
import type { Easing } from './easing.js';
import { UNSET_DOUBLE } from './reused.js';

/** A weight that changes linearly with time. */
export interface LinearWeight {
  weight: number;
  /** Change of weight per second. */
  slope: number;
  /** In an inertial fade: what the pose adds to the line. */
  easing?: Easing;
}

/**
 * How a parent plays a node. A node never changes the playback that it is given. To hand its inputs another, it
 * copies the given playback into a `Playback` of its own, and changes that.
 */
export class Playback implements LinearWeight {
  weight = UNSET_DOUBLE;
  slope = UNSET_DOUBLE;
  easing: Easing | undefined = undefined;
  /** Seconds of the node's time per second of the crowd's. */
  rate = UNSET_DOUBLE;
  /** `NO_MASK`, or the `maskSide` that limits the node to some joints. */
  mask = NO_MASK;
  /** 0 for the base pose, or the number of an additive layer. */
  layer = 0;
  /** Whether the node is the dominant input of every blend above it. */
  firesEvents = true;
  /** False while the node is fading out, and in an inactive character. No state machine then takes a transition. */
  isLive = true;
  /** Whether the node will be left just as its cycle ends. */
  isEnding = false;
  /** Whether some node above is fading this node in or out. */
  isFading = false;

  copy(other: Playback): this {
    this.weight = other.weight;
    this.slope = other.slope;
    this.easing = other.easing;
    this.rate = other.rate;
    this.mask = other.mask;
    this.layer = other.layer;
    this.firesEvents = other.firesEvents;
    this.isLive = other.isLive;
    this.isEnding = other.isEnding;
    this.isFading = other.isFading;
    return this;
  }
}
