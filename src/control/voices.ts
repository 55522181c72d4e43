// Turns a clip that a walk reaches into a step for the GPU, a speaker for its events, and a traveller for
// its root motion.
import { NO_MASK, ENTRY_KIND } from '../blend-list/layout.js';
import type { Take } from './clips/take.js';
import { aimSpeaker } from './events/speakers.js';
import { grown } from './grow.js';
import { HEAD, SPEAKER, TRAVELLER } from './record-layout.js';
import { gateOf, isInside } from './blend-list-builder.js';
import type { Walk } from './walk.js';

/** How a clip came to be where it is, until that has been announced. */
export const ARRIVAL = { played: 0, sought: 1, started: 2 } as const;

/** Which clips of a blend fire their events. */
export type EventSource = 'dominant' | 'all' | 'none';

/** A phase this near a border is on it. */
export const PHASE_TOLERANCE = 1e-9;

const ANY_JOINT = -1;
/** The last phase of a loop that the GPU's 32-bit time does not wrap to its start. */
const LAST_PHASE = 1 - 1e-6;

export class Voices {
  // Set these, then call `add`.
  phase = 0.5;
  /** Phase per second. */
  rate = 0.5;
  /** The way that it faces, even at rest. */
  isBackward = false;
  arrival: number = ARRIVAL.played;

  speakers = new Float64Array(SPEAKER.size * 4);
  speakersEnd = 0;
  travellers = new Float64Array(TRAVELLER.size * 4);
  travellersEnd = 0;

  /** By mask id. Filled as the graph is compiled. */
  readonly masks: Float32Array[] = [];

  constructor(private readonly source: EventSource) {}

  clear(): void {
    this.speakersEnd = this.travellersEnd = 0;
  }

  add(walk: Walk, take: Take): void {
    const { weight, slope } = walk;
    const isSeen = weight !== 0 || slope !== 0;
    if (take.loops) this.phase -= Math.floor(this.phase);
    if (isSeen) this.addStep(walk, take);
    if (isSeen && take.travel !== undefined && this.rate !== 0) {
      this.addTraveller(walk, take);
      walk.weight = weight;
      walk.slope = slope;
    }
    const isHeard = walk.isAudible || (this.source === 'all' && isSeen);
    if (!isHeard || this.source === 'none' || take.started === undefined || walk.isDry) return;
    this.passGates(walk, ANY_JOINT);
    if (this.arrival !== ARRIVAL.played) this.announceArrival(walk, take);
    if (this.rate !== 0) this.addSpeaker(walk, take);
  }

  /** Fires the events of the clip that `locate` has just found, if it has length 0 and is left before it is played. */
  announceUnplayed(walk: Walk): void {
    const { unplayed, arrivalAt } = walk.playhead;
    if (!unplayed) return;
    walk.state[arrivalAt] = ARRIVAL.sought;
    if (!walk.isAudible || this.source === 'none') return;
    this.arrival = ARRIVAL.started;
    this.phase = this.rate = 0;
    this.announceArrival(walk, unplayed);
  }

  private addStep(walk: Walk, take: Take): void {
    const step = walk.steps.add();
    step.take = take;
    step.id = take.clipId;
    step.gate = walk.gate;
    step.layer = walk.layer;
    step.weight = walk.weight;
    step.slope = walk.slope;
    step.kind = take.kind;
    const isAtLoopEnd = this.isBackward && this.phase === 0 && take.kind === ENTRY_KIND.repeat;
    step.time = (isAtLoopEnd ? LAST_PHASE : this.phase) * take.period;
    step.rate = this.rate * take.period;
    if (!take.isSection) return;

    // The GPU loops whole clips only, so a section is planned one pass at a time.
    const passes = take.kind === ENTRY_KIND.pingPong ? 2 : 1;
    const place = this.phase * passes;
    const rate = this.rate * passes;
    const pass = Math.floor(place + (rate < 0 ? -PHASE_TOLERANCE : PHASE_TOLERANCE));
    const isBack = passes === 2 && pass % 2 !== 0;
    step.kind = ENTRY_KIND.none;
    if (take.loops || pass === 0) {
      step.time = take.start + take.length * (isBack ? 1 - (place - pass) : place - pass);
      step.rate = take.length * (isBack ? -rate : rate);
      if (rate !== 0) walk.dueIn((pass + (rate > 0 ? 1 : 0) - place) / rate);
    } else {
      step.time = take.start + (pass > 0 ? take.length : 0);
      step.rate = 0;
      if (pass * rate < 0) walk.dueIn(((pass > 0 ? 1 : 0) - place) / rate);
    }
  }

  private addTraveller(walk: Walk, take: Take): void {
    if (!take.loops) {
      const left = this.rate > 0 ? 1 - this.phase : this.phase;
      if (left <= PHASE_TOLERANCE) return;
      walk.dueIn(left / Math.abs(this.rate));
    }
    this.passGates(walk, take.travel?.joint ?? 0);
    if (walk.weight === 0 && walk.slope === 0) return;
    const at = this.travellersEnd;
    this.travellersEnd += TRAVELLER.size;
    const travellers = (this.travellers = grown(this.travellers, this.travellersEnd));
    travellers[at + TRAVELLER.take] = take.id;
    travellers[at + TRAVELLER.phase] = this.phase;
    travellers[at + TRAVELLER.rate] = this.rate;
    travellers[at + TRAVELLER.weight] = walk.weight;
    travellers[at + TRAVELLER.slope] = walk.slope;
  }

  private addSpeaker(walk: Walk, take: Take): void {
    const at = this.speakersEnd;
    const speakers = (this.speakers = grown(this.speakers, at + SPEAKER.size));
    speakers[at + SPEAKER.take] = take.id;
    speakers[at + SPEAKER.phase] = this.phase;
    speakers[at + SPEAKER.rate] = this.rate;
    speakers[at + SPEAKER.weight] = walk.weight;
    speakers[at + SPEAKER.slope] = walk.slope;
    speakers[at + SPEAKER.isEnding] = walk.isEnding && take.loops ? 1 : 0;
    speakers[at + SPEAKER.nextAt] = walk.state[HEAD.plannedAt];
    aimSpeaker(speakers, at, take, walk.state, 0);
    if (speakers[at + SPEAKER.nextAt] < Infinity) this.speakersEnd += SPEAKER.size;
  }

  /** A start or a seek lands on its moment, so the events that lie just there fire. */
  private announceArrival(walk: Walk, take: Take): void {
    const { log, id } = walk;
    const { moments, momentPhases, slack } = take;
    log.nextTime = walk.state[HEAD.plannedAt];
    log.nextWeight = walk.weight;
    if (this.arrival === ARRIVAL.started && take.started) log.add(take.started, id);
    const isStill = take.period === 0;
    if (isStill ? this.arrival !== ARRIVAL.started : this.rate === 0) return;
    const isReversed = this.rate < 0;
    // On a loop's border it has landed on the side that it is about to play.
    const isOnBorder = take.loops && (this.phase < slack || this.phase > 1 - slack);
    const phase = isOnBorder ? Number(isReversed && take.kind === ENTRY_KIND.repeat) : this.phase;
    for (let n = 0; n < moments.length; n++) {
      const i = isReversed ? moments.length - 1 - n : n;
      const isEnd = moments[i].type === 'finished' && n > 0;
      if ((isEnd || moments[i].type === 'event') && (isStill || Math.abs(momentPhases[i] - phase) <= slack))
        log.add(moments[i], id);
    }
  }

  /** Narrows the walk's weight to what it comes to on one joint, or on the joint where it is most. */
  private passGates(walk: Walk, joint: number): void {
    const { steps } = walk.steps;
    for (let side = walk.gate; side !== NO_MASK; side = steps[gateOf(side)].gate) {
      const gate = steps[gateOf(side)];
      const mask = joint !== ANY_JOINT ? this.masks[gate.id][joint] : isInside(side) ? 1 : 0;
      const sign = isInside(side) ? mask : -mask;
      walk.share(walk.weight, walk.slope, (isInside(side) ? 0 : 1) + sign * gate.weight, sign * gate.slope);
    }
  }
}
