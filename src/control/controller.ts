import { ClipLibrary } from '../assets/clip-library.js';
import { checkBoolean, checkInteger, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import type { SavedValues } from '../common/saved-values.js';
import { unknownName } from '../common/suggest.js';
import { activeClips, type ActiveClip } from './active-clips.js';
import { checkSeconds } from './checks.js';
import type { Clip } from '../assets/clip.js';
import type { Sliced } from '../common/sliced.js';
import type { TableSizes } from './clips/clip-budget.js';
import { listPreloads, type PreloadItem, type PreloadOptions } from './clips/preload.js';
import { posedClipOf } from './clips/take.js';
import type { Transform } from './transform.js';
import { cached } from '../common/cached.js';
import type { ControllerCode, GraphCode } from './controller-code.js';
import type { ControllerOptions } from './controller-options.js';
import { CrowdPlayer, selectedRequests } from './crowd-player.js';
import type { CrowdEvents, CrowdEventType } from './events/event-log.js';
import type { CrowdListener } from './events/listeners.js';
import { checkPerId, seekNode } from './handles/command.js';
import type { OneShot } from './handles/one-shot.js';
import type { Parameter } from './handles/parameter.js';
import type { StateMachine, Transition } from './handles/state-machine.js';
import type { TimeSeek } from './handles/time-seek.js';
import { HEAD } from './record-layout.js';
import { ENTRY } from './record-store.js';
import type { Simulation, SlotListener } from './simulation.js';
import { checkSnapshot } from './snapshot/check.js';
import { pack, type Section } from './snapshot/container.js';
import { openSections, openSnapshot } from './snapshot/open.js';
import { checkRestoreOptions, type Reset, type RestoreOptions } from './snapshot/resets.js';
import { restoreCrowd } from './snapshot/restore.js';
import { saveCrowd } from './snapshot/save.js';
import { findWarnings } from './warnings.js';

export { CONTROLLER_OPTIONS, type ControllerOptions } from './controller-options.js';
export type { SlotListener } from './simulation.js';

/** Picks a handle's class. Whatever a handle addresses is in a graph, so that code is there. */
type HandleKind<Target, Handle> = (code: GraphCode) => new (simulation: Simulation, target: Target) => Handle;

/** Everything about a crowd that happens on the CPU: time, states, blend weights, events and root motion. */
export class Controller extends CrowdPlayer {
  /** @internal The per-character values of other features, which snapshots carry too. */
  readonly savedValues: SavedValues[] = [];
  private readonly handles = new Map<unknown, unknown>();
  private hasWarned = false;

  /** @internal */
  constructor(options: ControllerOptions, code: ControllerCode) {
    super(options, code);
    if (!this.core.player) this.warn();
  }

  /**
   * Whatever in the crowd's options is allowed but probably not meant, given the clips that it has now. They are
   * logged when a crowd with a graph is made, and without one, in the first update in which a clip plays.
   */
  get warnings(): readonly string[] {
    return findWarnings(this.core);
  }

  /** The library that the crowd plays from. It follows changes to it at once. */
  get clips(): ClipLibrary {
    return this.core.bank.library;
  }

  /** Seconds that the crowd has been advanced. */
  get time(): number {
    return this.core.clock.now;
  }

  /** The events of the last update. */
  get events(): CrowdEvents {
    this.core.scheduler.announcer.beHeard();
    return this.core.log;
  }

  /** The names of the graph's parameters. */
  get parameterNames(): string[] {
    return [...this.core.program.parameters.keys()];
  }

  /** @example crowd.parameter('speed').set(id, 2.5); */
  parameter(name: string): Parameter {
    return this.handle('parameter', this.core.program.parameters, name, (code) => code.Parameter);
  }

  /** @example crowd.oneShot('wave').fire(id); */
  oneShot(name: string): OneShot {
    return this.handle('oneShot', this.core.program.oneShots, name, (code) => code.OneShot);
  }

  /** @example crowd.transition('stance').select(id, 'alert'); */
  transition(name: string): Transition {
    return this.handle('transition', this.core.program.transitions, name, (code) => code.Transition);
  }

  /** @example crowd.timeSeek('reload').seek(id, 0.4); */
  timeSeek(name: string): TimeSeek {
    return this.handle('timeSeek', this.core.program.timeSeeks, name, (code) => code.TimeSeek);
  }

  /** A state machine by its `name`. Without one, the main machine: the graph's root, or the first below it. */
  stateMachine(name?: string): StateMachine {
    if (name === undefined) return this.mainMachine('stateMachine');
    return this.handle('stateMachine', this.core.program.machines, name, (code) => code.StateMachine);
  }

  /** Sends characters to a state of the main machine, such as 'cheer' or 'combat/block', by the cheapest path. */
  travel(ids: Ids, state: string): void;
  travel(...given: [Ids, string]): void {
    this.mainMachine('travel').travel(...given);
  }

  /** The path of a character's state in the main machine, or null if that has stopped or ended. */
  state(id: number): string | null;
  /** The same for each of a list of ids. */
  state(ids: ArrayLike<number>): (string | null)[];
  state(ids: Ids): string | null | (string | null)[] {
    return this.mainMachine('state').state(ids as number);
  }

  /** The clips in a character's pose, heaviest first. For debugging and tests: it allocates. */
  activeClips(id: number): ActiveClip[] {
    return activeClips(this.core, this.slotOf(id, 'activeClips'));
  }

  /**
   * Moves what is playing to a time, with no root motion and none of the events in between. In a graph it
   * moves every clip of the current states, except a one-shot's shot.
   *
   * @param seconds One for all, or one per id. A loop wraps it; any other clip clamps it.
   */
  seek(ids: Ids, seconds: number | ArrayLike<number>): void {
    seekNode(this.core, this.core.program.root, ids, seconds);
  }

  /**
   * Scales a character's time: its clips, fades and root motion. 0 holds it still, and a negative speed plays
   * its clips backward. It starts at 1.
   *
   * @param speeds One for all, or one per id.
   */
  setSpeed(ids: Ids, speeds: number | ArrayLike<number>): void {
    const { core } = this;
    const count = core.select(ids, 'setSpeed');
    checkPerId('setSpeed', 'the speed', speeds, count);
    for (let i = 0; i < count; i++)
      core.poke(core.selected[i], HEAD.speed, typeof speeds === 'number' ? speeds : speeds[i]);
  }

  speed(id: number): number {
    return this.core.peek(this.slotOf(id, 'speed'), HEAD.speed);
  }

  /** An inactive character is still drawn, but its time stands still and it takes no transition. */
  setActive(ids: Ids, isActive: boolean): void {
    const { core } = this;
    const count = core.select(ids, 'setActive');
    checkBoolean('setActive', 'the value', isActive);
    for (let i = 0; i < count; i++) core.poke(core.selected[i], HEAD.isActive, isActive ? 1 : 0);
  }

  isActive(id: number): boolean {
    return this.core.peek(this.slotOf(id, 'isActive'), HEAD.isActive) === 1;
  }

  /** Seeds a character's random delays. By default they follow from the order of spawning. */
  setSeed(id: number, seed: number): void {
    this.core.poke(
      this.slotOf(id, 'setSeed'),
      HEAD.seed,
      checkInteger('setSeed', 'seed', seed, 0, 2 ** 32 - 1),
    );
  }

  /**
   * Has characters play from another library: its clips stand in for the crowd's of the same names, and the
   * crowd's serve for the rest. What is playing keeps its phase. Null goes back to the crowd's alone.
   *
   * @param options `fade` is in seconds. Default: the crowd's `swapFade`.
   * @example crowd.setClips(id, axeMoves.clips, { fade: 0.2 });
   */
  setClips(ids: Ids, clips: ClipLibrary | null, options: { fade?: number } = {}): void {
    const { core } = this;
    const { bank, records } = core;
    const count = core.select(ids, 'setClips');
    if (clips !== null && !(clips instanceof ClipLibrary))
      throw invalidArgument('setClips', 'clips', "a library, such as a character's `clips`, or null", clips);
    checkOptions('setClips', options, ['fade']);
    const fade = checkSeconds('setClips', 'fade', options.fade ?? core.swapFade);
    const fadeFrom = core.swapFades.begin(core.clock.now, fade);
    const set = bank.setFor('setClips', clips ?? bank.library, selectedRequests(core, count));
    bank.hold(set, 0);
    for (let i = 0; i < count; i++) {
      const entry = core.selected[i] * ENTRY.size + ENTRY.clipSet;
      if (records.entries[entry] === set) continue;
      fadeFrom(core.selected[i], core.edit(core.selected[i], true).clipSet);
      bank.hold(records.entries[entry], -1);
      bank.hold((records.entries[entry] = set), 1);
    }
    bank.trimIdleSets();
  }

  /**
   * Calls a listener for each event of one type, or of one type and name, once every crowd has advanced.
   * It may call into any crowd. Events of a character that has since been despawned are skipped.
   *
   * @returns A function that removes the listener.
   * @example crowd.on('event', 'footstep', ({ id, weight }) => playStep(crowd.position(id), weight));
   */
  on(type: CrowdEventType, listener: CrowdListener): () => void;
  on(type: CrowdEventType, name: string, listener: CrowdListener): () => void;
  on(type: CrowdEventType, first: string | CrowdListener, second?: CrowdListener): () => void {
    this.core.checkLive('on');
    const { listeners, program, scheduler } = this.core;
    const [name, listener] =
      typeof first === 'string' ? [first, second as CrowdListener] : [undefined, first];
    if (name !== undefined && (type === 'entered' || type === 'left') && !program.stateNames.includes(name))
      throw unknownName('on', 'state', name, "the crowd's graph", program.stateNames);
    const remove = listeners.add(type, name, listener);
    scheduler.announcer.beHeard();
    return remove;
  }

  /**
   * The state of the whole crowd, or of one character, as bytes for a save game or a rollback. From a restored
   * snapshot, the same commands and steps give the same states, events and root motion. Taking one changes nothing.
   */
  snapshot(id?: number): Uint8Array<ArrayBuffer> {
    this.core.checkLive('snapshot');
    return pack(saveCrowd(this.core, this.savedValues, id === undefined ? id : this.slotOf(id, 'snapshot')));
  }

  /**
   * Goes back to a whole crowd's snapshot, with its ids and its time. It must be of the same graph, unless `adapt` is
   * given. A snapshot that is refused changes nothing.
   *
   * @returns What `adapt` had to reset.
   * @example for (const { kind, name, ids } of crowd.restore(bytes, { adapt: true })) console.log(kind, name, ids);
   */
  restore(snapshot: Uint8Array | ArrayBuffer, options?: RestoreOptions): Reset[];
  /** Replaces the state of the character `id` with one character's snapshot. */
  restore(snapshot: Uint8Array | ArrayBuffer, id?: number, options?: RestoreOptions): Reset[];
  restore(
    snapshot: Uint8Array | ArrayBuffer,
    second?: number | RestoreOptions,
    third?: RestoreOptions,
  ): Reset[] {
    const { core, savedValues } = this;
    core.checkLive('restore');
    const hasId = typeof second !== 'object' || second === null || 'length' in second;
    const adapts = checkRestoreOptions(hasId ? third : second);
    const slot = hasId && second !== undefined ? this.slotOf(second as number, 'restore') : undefined;
    const saved = openSnapshot(core, snapshot);
    const checked = checkSnapshot(core, savedValues, saved, { isOneCharacter: slot !== undefined, adapts });
    return restoreCrowd(core, savedValues, checked, slot);
  }

  checkLive(operation: string): void {
    this.core.checkLive(operation);
  }

  /** Checks the ids, and returns their slots. The next call overwrites the result. */
  slotsOf(ids: Ids, operation: string): Uint32Array {
    const count = this.core.select(ids, operation);
    return this.core.selected.subarray(0, count);
  }

  /** Visits the slot of every character, in rising order. */
  forEachSlot(visit: (slot: number) => void): void {
    this.core.forEachSlot(visit);
  }

  /** Calls the listener after each spawn and each despawn. */
  watchSlots(listener: SlotListener): void {
    this.slotListeners.push(listener);
  }

  /** A character's own transform, with all root motion so far. */
  transformOf(slot: number): { position: number[]; rotation: number[]; scale: number } & Transform {
    const id = this.idOf(slot);
    return { position: this.position(id), rotation: this.rotation(id), scale: this.scale(id) };
  }

  /** Says how much room the GPU has for clips. From then on, a call that needs more is refused. */
  setClipSizes(sizes: TableSizes): void {
    this.core.bank.budget.setSizes(sizes);
  }

  /** Throws if the clips in use do not fit. */
  checkClipBudget(operation: string): void {
    this.core.bank.budget.check(operation, []);
  }

  /** Checks the arguments of `preload`, and lists each way in which the named clips can be played. */
  listPreloads(names: string | readonly string[], options: PreloadOptions): PreloadItem[] {
    return listPreloads(this.core.bank, names, options);
  }

  /** Derives, in slices, the clip that the GPU will sample for an item. */
  *preparePreload({ request, sources }: PreloadItem): Sliced<Clip> {
    const { rootMotion } = this.core;
    for (const clip of request.keepsRoot ? [] : [sources.clip, sources.reference])
      if (clip && rootMotion) yield* rootMotion.prepare(clip);
    yield;
    return posedClipOf(request, sources, rootMotion);
  }

  /** The whole crowd's sections for an engine's snapshot. They last until the crowd is next saved. */
  saveSections(): Section[] {
    return saveCrowd(this.core, this.savedValues, undefined);
  }

  /** Checks sections from `saveSections`, or throws. Returns a function that restores them and cannot fail. */
  prepareRestore(sections: readonly Section[], adapts: boolean): () => Reset[] {
    const { core, savedValues } = this;
    const saved = openSections(core, sections);
    const checked = checkSnapshot(core, savedValues, saved, { isOneCharacter: false, adapts });
    return () => restoreCrowd(core, savedValues, checked, undefined);
  }

  /** @internal Call before each update. */
  warnOnFirstPlay(): void {
    if (!this.hasWarned && this.core.bank.takes.length > 1) this.warn();
  }

  /** @internal Brings blend lists and placements up to date with all commands so far. */
  flush(): void {
    this.core.checkLive('flush');
    this.core.bank.beginCall();
    this.core.scheduler.flush();
  }

  /** @internal xyz per camera, for tick-rate LOD. With none, everyone is at full rate. */
  setViewpoints(xyz: Float64Array): void {
    const { tickRate } = this.core;
    if (tickRate.viewpoints.length !== xyz.length) tickRate.viewpoints = new Float64Array(xyz.length);
    tickRate.viewpoints.set(xyz);
  }

  /** @internal Settles the promises. Every later call throws. */
  destroy(): void {
    this.core.shutDown();
  }

  private warn(): void {
    this.hasWarned = true;
    for (const warning of this.warnings) console.warn(`Phalanx: ${warning}`);
  }

  private mainMachine(operation: string): StateMachine {
    this.core.checkLive(operation);
    const { mainMachine } = this.core.program;
    if (mainMachine) return this.handleFor(mainMachine, (code) => code.StateMachine);
    const remedy = this.core.player ? 'Give createCrowd a graph, or use play().' : 'Add one to its graph.';
    throw new PhalanxError('invalid-state', `${operation}: this crowd has no state machine. ${remedy}`);
  }

  private handle<Target, Handle>(
    kind: string,
    targets: ReadonlyMap<string, Target>,
    name: string,
    kindOf: HandleKind<Target, Handle>,
  ): Handle {
    this.core.checkLive(kind);
    const target = targets.get(name);
    if (target === undefined) throw unknownName(kind, kind, name, "the crowd's graph", [...targets.keys()]);
    return this.handleFor(target, kindOf);
  }

  private handleFor<Target, Handle>(target: Target, kindOf: HandleKind<Target, Handle>): Handle {
    const { core } = this;
    return cached(this.handles, target, () => new (kindOf(core.code.graph!))(core, target)) as Handle;
  }
}
