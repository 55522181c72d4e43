import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import { cached } from '../common/cached.js';
import { REST_REQUEST, type ClipSet } from './clips/clip-bank.js';
import type { ControllerCode } from './controller-code.js';
import type { ControllerOptions } from './controller-options.js';
import { CrowdMembers } from './crowd-members.js';
import { MAX_QUEUED, type Cue } from './nodes/player-node.js';
import {
  FADE_OPTIONS,
  forEachCue,
  needsNoGraph,
  PLAY_OPTIONS,
  QUEUE_OPTIONS,
  type ClipEnd,
  type FadeOptions,
  type Player,
  type PlayOptions,
  type QueueOptions,
} from './player.js';
import { ENTRY } from './record-store.js';
import type { Simulation } from './simulation.js';
import type { Walk } from './walk.js';

const NO_OPTIONS = {};

function forEachRequest(core: Simulation, slot: number, visit: (request: number) => void): void {
  const { state, blocksEnd } = core.planner.copyIn(slot);
  forEachCue(state, blocksEnd, (at) => visit(state[at]));
}

function setOf(core: Simulation, slot: number): ClipSet {
  return core.bank.set(core.records.entries[slot * ENTRY.size + ENTRY.clipSet]);
}

function usedRequestsBySet(core: Simulation): Map<ClipSet, Set<number>> {
  const used = new Map<ClipSet, Set<number>>();
  core.forEachSlot((slot) => {
    const requests = cached(used, setOf(core, slot), () => new Set<number>());
    forEachRequest(core, slot, (request) => requests.add(request));
  });
  return used;
}

/** What the first `count` selected characters play, fade out or have queued. Empty in a crowd with a graph. */
export function selectedRequests(core: Simulation, count: number): Set<number> {
  const requests = new Set<number>();
  for (let i = 0; core.player && i < count; i++)
    forEachRequest(core, core.selected[i], (request) => requests.add(request));
  return requests;
}

function playerOf(core: Simulation, operation: string): Player {
  core.checkLive(operation);
  const { player } = core;
  if (!player) throw needsNoGraph(operation);
  core.bank.beginCall();
  if (player.needsSweep) {
    const used = [...usedRequestsBySet(core).values()].flatMap((requests) => [...requests]);
    player.sweep(new Set(used), core.roster.count);
  }
  return player;
}

/** Selects the characters, and checks that each has a clip for the cue. */
function selectFor(core: Simulation, ids: Ids, operation: string, { request }: Cue): number {
  const count = core.select(ids, operation);
  for (let i = 0; i < count && request !== REST_REQUEST; i++)
    core.bank.require(setOf(core, core.selected[i]), request, operation);
  return count;
}

function editSelected(core: Simulation, count: number, change: (walk: Walk) => void): void {
  for (let i = 0; i < count; i++) {
    change(core.edit(core.selected[i]));
    core.save(core.selected[i]);
  }
}

/** The part of a crowd that plays clips by name. These calls are for a crowd without a graph. */
export class CrowdPlayer extends CrowdMembers {
  /** @internal */
  constructor(options: ControllerOptions, code: ControllerCode) {
    super(options, code);
    this.core.bank.findUsedRequests = () => usedRequestsBySet(this.core);
  }

  /**
   * Plays a clip, and empties the queue. If it is already playing it goes on, with the new speed and loop
   * mode, so this may be called every frame. A fade may interrupt another.
   *
   * @example crowd.play(id, 'Cheer', { fade: 0.2, loop: 'none' });
   */
  play(ids: Ids, clip: string, options: PlayOptions = NO_OPTIONS): void {
    const player = playerOf(this.core, 'play');
    const cue = player.cue('play', clip ?? '', options, PLAY_OPTIONS);
    const count = selectFor(this.core, ids, 'play', cue);
    editSelected(this.core, count, (walk) => player.node.playNow(walk, cue, options.restart === true));
  }

  /** Plays a clip when those before it have ended, or at once if none is playing. A loop ends with its cycle. */
  queue(ids: Ids, clip: string, options: QueueOptions = NO_OPTIONS): void {
    const { core } = this;
    const player = playerOf(core, 'queue');
    const cue = player.cue('queue', clip ?? '', options, QUEUE_OPTIONS);
    const count = selectFor(core, ids, 'queue', cue);
    for (let i = 0; i < count; i++) {
      if (player.node.queueLength(core.planner.copyIn(core.selected[i])) < MAX_QUEUED) continue;
      throw new PhalanxError(
        'limit-exceeded',
        `queue: ${MAX_QUEUED} clips are already waiting. play() empties the queue.`,
      );
    }
    editSelected(core, count, (walk) => player.node.enqueue(walk, cue));
  }

  /** Goes to the rest pose, and empties the queue. */
  stop(ids: Ids, options: FadeOptions = NO_OPTIONS): void {
    const player = playerOf(this.core, 'stop');
    const cue = player.cue('stop', undefined, options, FADE_OPTIONS);
    editSelected(this.core, this.core.select(ids, 'stop'), (walk) => player.node.playNow(walk, cue, false));
  }

  /** Holds the clip, and any fade, until `resume` or `play`. The queue is kept. */
  pause(ids: Ids): void {
    const { node } = playerOf(this.core, 'pause');
    editSelected(this.core, this.core.select(ids, 'pause'), (walk) => node.setPaused(walk, true));
  }

  resume(ids: Ids): void {
    const { node } = playerOf(this.core, 'resume');
    editSelected(this.core, this.core.select(ids, 'resume'), (walk) => node.setPaused(walk, false));
  }

  /**
   * Sets the fade that `play`, `queue` and `stop` use when they are given none, for the whole crowd. '*' stands
   * for any clip. The first to apply of (from, to), (*, to), (from, *) and (*, *) counts; without any, it is 0.
   */
  setFade(from: string, to: string, seconds: number): void {
    playerOf(this.core, 'setFade').setFade(from, to, seconds);
  }

  /** What a character is playing, or holding the last frame of. Null if it is at rest. */
  playing(id: number): Playing | null {
    const { node } = playerOf(this.core, 'playing');
    const walk = this.core.view(this.slotOf(id, 'playing'));
    const { name, sources } = node.take(walk);
    const hasEnded = node.hasEnded(walk);
    const [isPaused, queued] = [node.isPaused(walk), node.queueLength(walk)];
    return sources ? { clip: name, time: walk.playhead.seconds, hasEnded, isPaused, queued } : null;
  }

  /**
   * Settles when the present clip ends, is replaced or stopped, or its character is despawned. It never rejects.
   *
   * @example
   * crowd.play(id, 'Death', { loop: 'none' });
   * if ((await crowd.finished(id)) === 'finished') crowd.despawn(id);
   */
  finished(id: number): Promise<ClipEnd> {
    const player = playerOf(this.core, 'finished');
    const slot = this.slotOf(id, 'finished');
    this.core.planner.time = this.core.clock.now;
    return player.node.hasEnded(this.core.planner.load(slot))
      ? Promise.resolve('finished')
      : player.promise(slot);
  }
}

export interface Playing {
  readonly clip: string;
  /** Seconds into the clip. */
  readonly time: number;
  readonly hasEnded: boolean;
  readonly isPaused: boolean;
  /** How many clips wait in the queue. */
  readonly queued: number;
}
