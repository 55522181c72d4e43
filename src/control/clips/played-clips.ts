import { cached } from '../../common/cached.js';
import type { Ids } from '../../common/ids.js';
import type { ClipRequest } from '../../graph/runtime/clip-instance.js';
import type { IdTable } from '../characters/id-table.js';
import type { Evaluator } from '../evaluator.js';
import type { ClipBank, ClipSet } from './clip-bank.js';

/** This many clip requests more than are in use may pile up before the unused requests are looked for. */
const SPARE_REQUESTS = 512;
/** Up to this many unused plain requests are kept, so that playing a clip again costs nothing. */
const MAX_IDLE_REQUESTS = 2048;

function isPlain({ section, velocity, rootMotion, reference }: ClipRequest): boolean {
  return !section && !velocity && rootMotion === undefined && !reference;
}

/**
 * The clip requests that commands make: `play`, `queue`, and `fire` with a clip. Unlike a graph's own requests, they are
 * dropped once no character uses them.
 */
export class PlayedClips {
  private readonly requestByKey = new Map<string, number>();
  private maxRequests = SPARE_REQUESTS;

  constructor(
    private readonly evaluator: Evaluator,
    private readonly ids: IdTable,
    private readonly bank: ClipBank,
  ) {}

  /** Call at the start of a command, before `indexOf`. */
  beginCall(): void {
    this.bank.beginCall();
    if (this.requestByKey.size > this.maxRequests) this.dropUnusedRequests();
  }

  /** The index of the bank's request that is equal to this one. */
  indexOf(request: ClipRequest): number {
    const { name, loop, section, velocity, rootMotion, reference } = request;
    const key = isPlain(request)
      ? `${loop} ${name}`
      : JSON.stringify([loop, name, section, velocity, rootMotion, reference]);
    return cached(this.requestByKey, key, () => this.bank.addRequest(request));
  }

  /** Checks the ids, and returns their slots. Throws unless each character's set can answer the request. */
  slotsThatCanPlay(ids: Ids, operation: string, request: number): Uint32Array {
    const slots = this.ids.slotsOf(ids, operation);
    for (let i = 0; i < slots.length; i++) this.bank.require(this.bank.setOf(slots[i]), request, operation);
    return slots;
  }

  /** The requests that some characters play, fade out or have queued. */
  requestsOf(slots: Iterable<number>, requests = new Set<number>()): Set<number> {
    const { evaluator } = this;
    for (const slot of this.requestByKey.size > 0 || evaluator.animation !== evaluator.program ? slots : [])
      evaluator.animation.forEachRequest(evaluator.loadStored(slot), (request) => requests.add(request));
    return requests;
  }

  /** The requests that the characters of each set use. */
  requestsBySet(): Map<ClipSet, Set<number>> {
    const used = new Map<ClipSet, Set<number>>();
    for (const slot of this.ids.liveSlots()) {
      const requests = cached(used, this.bank.setOf(slot), () => new Set<number>());
      this.requestsOf([slot], requests);
    }
    return used;
  }

  /** Keeps the latest plain requests for clips that the library still has. */
  private dropUnusedRequests(): void {
    const { bank, ids, requestByKey } = this;
    const used = this.requestsOf(ids.liveSlots());
    let idle = 0;
    for (const [key, index] of [...requestByKey].reverse()) {
      const request = bank.requests[index] as ClipRequest;
      const isWorthKeeping = isPlain(request) && bank.library.has(request.name);
      if (used.has(index) || (isWorthKeeping && ++idle <= MAX_IDLE_REQUESTS)) continue;
      bank.removeRequest(index);
      requestByKey.delete(key);
    }
    this.maxRequests = requestByKey.size * 2 + SPARE_REQUESTS + ids.count / 16;
  }
}
