// The commands of a crowd without a graph: what they check, and what the whole crowd shares.
import { LOOP_MODES, type LoopMode } from '../assets/clip.js';
import { checkBoolean, checkChoice, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import { readVector, type Vector3Like } from '../common/vectors.js';
import { CURVE_NAMES, Curves } from '../graph/curves.js';
import type { CurveName, Section, Velocity } from '../graph/graph.js';
import { checkSeconds, checkSigned } from './checks.js';
import { cached } from '../common/cached.js';
import { REST_REQUEST, type ClipBank } from './clips/clip-bank.js';
import type { ClipRequest } from './clips/take.js';
import {
  CUE,
  PLAYER_STATE_SIZE,
  PlayerNode,
  PLAYING,
  type Cue,
  type PlayerHost,
} from './nodes/player-node.js';
import type { Program } from './program.js';
import { BLOCK } from './record-layout.js';
import type { Voices } from './voices.js';

export interface FadeOptions {
  /** Seconds. */
  fade?: number;
  /** Default 'linear'. */
  curve?: CurveName;
}

export interface QueueOptions extends FadeOptions {
  /** Default 'repeat'. */
  loop?: LoopMode;
  /** Default 1. A negative speed plays backward from the end. */
  speed?: number;
  /** Seconds into the clip at which to start. */
  time?: number;
  /** Plays, loops and ends on this part alone. */
  section?: Section;
  /** Travel to add to an in-place clip, when the crowd has root motion. */
  velocity?: Velocity | Vector3Like;
  /** False leaves this clip's travel in its pose, when the crowd has root motion. */
  rootMotion?: boolean;
}

export interface PlayOptions extends QueueOptions {
  /** Starts the clip again even if it is playing. Default false, unless there is a `time`. */
  restart?: boolean;
}

/** How a clip came to its end. 'despawned' includes the crowd's destruction. */
export type ClipEnd = 'finished' | 'interrupted' | 'despawned';

export const QUEUE_OPTIONS = ['fade', 'curve', 'loop', 'speed', 'time', 'section', 'velocity', 'rootMotion'];
export const PLAY_OPTIONS = [...QUEUE_OPTIONS, 'restart'];
export const FADE_OPTIONS = ['fade', 'curve'];

const ANY_CLIP = '*';
/** Requests are let pile up to this many more than are in use, before the unused are looked for. */
const SPARE_REQUESTS = 512;
/** Unused plain requests are kept up to this many, so that playing a clip again costs nothing. */
const MAX_IDLE_REQUESTS = 2048;

export function curveIndex(operation: string, curve: CurveName = 'linear'): number {
  return CURVE_NAMES.indexOf(checkChoice(operation, 'curve', curve, CURVE_NAMES));
}

/** Calls `visit` with the address of each request in a character's state and blocks. */
export function forEachCue(state: Float64Array, blocksEnd: number, visit: (at: number) => void): void {
  visit(PLAYING + CUE.request);
  for (let at = PLAYER_STATE_SIZE; at < blocksEnd; at += state[at + BLOCK.length])
    visit(at + BLOCK.size + CUE.request);
}

export class Player implements PlayerHost {
  readonly node: PlayerNode;
  readonly program: Program;
  private readonly requestByKey = new Map<string, number>();
  private mostRequests = SPARE_REQUESTS;
  /** By the clip left, then by the clip started. */
  private readonly fades = new Map<string, Map<string, number>>();
  private readonly promises = new Map<
    number,
    { promise: Promise<ClipEnd>; settle: (end: ClipEnd) => void }
  >();

  constructor(
    private readonly bank: ClipBank,
    voices: Voices,
  ) {
    this.node = new PlayerNode(voices, new Curves().tables, this);
    const none = new Map<string, never>();
    this.program = {
      ...{ parameters: none, machines: none, transitions: none, oneShots: none, timeSeeks: none },
      root: this.node,
      stateSize: PLAYER_STATE_SIZE,
      hasAdditive: false,
      layout: this.node.describeState(CURVE_NAMES),
      identity: '',
      stateNames: [],
    };
  }

  /** Checks a command's options. Without a name, the cue is for the rest pose. */
  cue(operation: string, name: string | undefined, options: PlayOptions, known: readonly string[]): Cue {
    checkOptions(operation, options, known);
    const { fade, speed = 1, time, restart = false } = options;
    checkBoolean(operation, 'restart', restart);
    return {
      speed: checkSigned(operation, 'speed', speed),
      fade: fade === undefined ? -1 : checkSeconds(operation, 'fade', fade),
      curve: curveIndex(operation, options.curve),
      time: time === undefined ? -1 : checkSeconds(operation, 'time', time),
      request: name === undefined ? REST_REQUEST : this.request(operation, name, options),
    };
  }

  request(operation: string, name: string, options: QueueOptions): number {
    const { loop = 'repeat', section, velocity, rootMotion = true } = options;
    if (typeof name !== 'string') throw invalidArgument(operation, 'the clip', "a clip's name", name);
    checkChoice(operation, 'loop', loop, LOOP_MODES);
    const keepsRoot = !checkBoolean(operation, 'rootMotion', rootMotion);
    if (section !== undefined && (!Array.isArray(section) || section.length !== 2))
      throw invalidArgument(operation, 'section', '[start, end]', section);
    for (const bound of section ?? [])
      if (typeof bound !== 'string' && bound !== null) checkSeconds(operation, "the section's bounds", bound);
    const given =
      velocity === undefined || velocity === 'auto'
        ? velocity
        : readVector(operation, 'velocity', velocity, 'vector3');
    const isPlain = !section && !velocity && !keepsRoot;
    const copy = typeof given === 'object' ? ([given[0], given[1], given[2]] as const) : given;
    const key = isPlain ? `${loop} ${name}` : JSON.stringify([loop, name, section, copy, keepsRoot]);
    const known = this.requestByKey.get(key);
    if (known !== undefined) return known;
    const request: ClipRequest = {
      operation,
      name,
      loop,
      section: section && [section[0], section[1]],
      velocity: copy,
      keepsRoot,
    };
    const index = this.bank.addRequest(request);
    this.requestByKey.set(key, index);
    return index;
  }

  get needsSweep(): boolean {
    return this.requestByKey.size > this.mostRequests;
  }

  /** Forgets the requests that are not in use, except the latest plain ones for clips that are still there. */
  sweep(used: ReadonlySet<number>, characters: number): void {
    let idle = 0;
    for (const [key, index] of [...this.requestByKey].reverse()) {
      const request = this.bank.requests[index] as ClipRequest;
      const isPlain = !key.startsWith('[') && this.bank.library.has(request.name);
      if (used.has(index) || (isPlain && ++idle <= MAX_IDLE_REQUESTS)) continue;
      this.bank.removeRequest(index);
      this.requestByKey.delete(key);
    }
    this.mostRequests = this.requestByKey.size * 2 + SPARE_REQUESTS + characters / 16;
  }

  setFade(from: string, to: string, seconds: number): void {
    checkSeconds('setFade', 'the time', seconds);
    for (const name of [from, to]) {
      if (name !== ANY_CLIP && !this.bank.sets.some((set) => set?.library.has(name)))
        this.bank.library.get(name, 'setFade');
    }
    cached(this.fades, from, () => new Map<string, number>()).set(to, seconds);
  }

  defaultFade(from: string, to: string): number {
    const [own, any] = [this.fades.get(from), this.fades.get(ANY_CLIP)];
    return own?.get(to) ?? any?.get(to) ?? own?.get(ANY_CLIP) ?? any?.get(ANY_CLIP) ?? 0;
  }

  promise(slot: number): Promise<ClipEnd> {
    return cached(this.promises, slot, () => {
      let settle: (end: ClipEnd) => void = () => {};
      const promise = new Promise<ClipEnd>((resolve) => (settle = resolve));
      return { promise, settle };
    }).promise;
  }

  clipEnded(slot: number, how: ClipEnd): void {
    if (this.promises.size === 0) return;
    this.promises.get(slot)?.settle(how);
    this.promises.delete(slot);
  }

  endAll(): void {
    for (const slot of this.promises.keys()) this.clipEnded(slot, 'despawned');
  }
}

export function needsNoGraph(operation: string): PhalanxError {
  return new PhalanxError(
    'invalid-state',
    `${operation}: this crowd has a graph, which decides what plays. Use travel(), parameter() or oneShot(), or make a crowd without one.`,
  );
}
