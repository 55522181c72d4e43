// The parts of a crowd's controller, put together, and the few operations that every command is made of.
import { ClipLibrary } from '../assets/clip-library.js';
import { checkChoice, checkNumber, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import { RowTable } from '../common/row-table.js';
import { BLEND_LIST, BLEND_ENTRY } from '../blend-list/layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import { Agenda } from './agenda.js';
import { checkSeconds } from './checks.js';
import { ClipBank, type ClipSet } from './clips/clip-bank.js';
import { SwapFades } from './clips/swap-fades.js';
import { Clock, LONGEST_STEP } from './clock.js';
import type { ControllerCode } from './controller-code.js';
import { CONTROLLER_OPTIONS, maxBlendEntriesOf, type ControllerOptions } from './controller-options.js';
import { EventLog } from './events/event-log.js';
import { Listeners } from './events/listeners.js';
import { grown } from './grow.js';
import type { Mover } from './motion/mover.js';
import { Places } from './motion/places.js';
import type { RootMotion } from './motion/root-motion.js';
import { TickRate } from './motion/tick-rate.js';
import { Planner } from './planner.js';
import { Player } from './player.js';
import type { Program } from './program.js';
import { HEAD } from './record-layout.js';
import { ENTRY, RecordStore } from './record-store.js';
import { Roster } from './roster.js';
import { Scheduler } from './scheduler.js';
import { StepQueue } from './step-queue.js';
import { Voices } from './voices.js';
import { Walk } from './walk.js';

export interface SlotListener {
  spawned?(slot: number): void;
  despawned?(slot: number): void;
}

export interface ControllerCounts {
  /** In the last update: characters that woke, plans made, and samples left out of blend lists. */
  ticked: number;
  planned: number;
  dropped: number;
}

const OPERATION = 'createCrowd';

function libraryOf({ character, clips = character?.clips }: ControllerOptions): ClipLibrary {
  if (!(character?.clips instanceof ClipLibrary))
    throw invalidArgument(OPERATION, 'character', 'a Character, as from loadCharacter()', character);
  if (clips instanceof ClipLibrary && clips.skeleton === character.skeleton) return clips;
  throw invalidArgument(
    OPERATION,
    'clips',
    "a library of the character's skeleton, such as character.clips.clone()",
    clips,
  );
}

function initialStateOf({ stateSize, parameters }: Program): Float64Array {
  const state = new Float64Array(stateSize);
  state[HEAD.speed] = state[HEAD.isActive] = 1;
  for (const { index, initial } of parameters.values()) state[HEAD.size + index] = initial;
  return state;
}

export class Simulation {
  readonly roster = new Roster();
  readonly clock = new Clock();
  readonly records = new RecordStore();
  readonly agenda = new Agenda();
  readonly log = new EventLog();
  readonly listeners = new Listeners(this.log, this.roster, this.clock);
  readonly places = new Places(this.clock);
  readonly blendLists = new RowTable(BLEND_LIST.words + BLEND_ENTRY.words);
  readonly slotListeners: SlotListener[] = [];
  readonly counts: ControllerCounts = { ticked: 0, planned: 0, dropped: 0 };
  readonly rootMotion: RootMotion | undefined;
  readonly bank: ClipBank;
  readonly swapFades: SwapFades;
  /** Seconds. */
  readonly swapFade: number;
  readonly voices: Voices;
  /** Undefined if there is a graph. */
  readonly player: Player | undefined;
  readonly program: Program;
  readonly walk: Walk;
  readonly planner: Planner;
  readonly tickRate: TickRate;
  readonly mover: Mover | undefined;
  readonly scheduler: Scheduler;
  readonly source: PoseSource;
  /** Output of `select`. */
  selected = new Uint32Array(16);
  /** How many were ever spawned: it seeds their random numbers. */
  spawns = 0;
  /** Undefined without a fixed step. */
  readonly fixedSteps: StepQueue | undefined;
  isShutDown = false;
  /** A new character's head and parameters, with zeros for its nodes. */
  private readonly initialState: Float64Array;
  private resets = 0;

  constructor(
    options: ControllerOptions,
    readonly code: ControllerCode,
  ) {
    checkOptions(OPERATION, options, CONTROLLER_OPTIONS);
    const { graph, clipEvents = 'dominant', fixedStep, rootMotion = false } = options;
    const library = libraryOf(options);
    const mostSteps = maxBlendEntriesOf(options);
    if (fixedStep !== undefined)
      this.fixedSteps = new StepQueue(checkNumber(OPERATION, 'fixedStep', fixedStep, 1e-4, 60));
    this.tickRate = new TickRate(options.tickRate);
    this.rootMotion =
      rootMotion === false ? undefined : new code.motion!.RootMotion(library.skeleton, rootMotion);
    this.voices = new Voices(checkChoice(OPERATION, 'clipEvents', clipEvents, ['dominant', 'all', 'none']));
    this.bank = new ClipBank(library, this.rootMotion, graph !== undefined);
    this.swapFade = checkSeconds(OPERATION, 'swapFade', options.swapFade ?? 0);
    this.swapFades = new SwapFades(this.bank.slots);
    this.player = graph === undefined ? new Player(this.bank, this.voices) : undefined;
    this.program = this.player?.program ?? code.graph!.compileGraph(graph, this.bank, this.voices);
    this.initialState = initialStateOf(this.program);
    this.walk = new Walk(this.program.stateSize, mostSteps, this.bank, this.log);

    const { roster, clock, records, agenda, log, places, blendLists, bank, voices, program, walk, tickRate } =
      this;
    const parts = {
      roster,
      clock,
      records,
      agenda,
      log,
      places,
      blendLists,
      bank,
      voices,
      program,
      walk,
      tickRate,
    };
    this.planner = new Planner({ ...parts, swapFades: this.swapFades });
    this.mover = this.rootMotion?.createMover(parts);
    this.scheduler = new Scheduler({ ...parts, planner: this.planner, mover: this.mover });
    this.source = {
      get time() {
        return clock.now;
      },
      get slotCount() {
        return roster.slotCount;
      },
      ...{
        blendLists,
        transforms: places.table,
        clips: bank.slots,
        masks: voices.masks,
        maxBlendEntries: mostSteps,
      },
      hasAdditive: program.hasAdditive,
    };
    bank.beforeSwap = (sets) => this.prepareSwap(sets);
    bank.open();
  }

  checkLive(operation: string): void {
    if (this.isShutDown) throw new PhalanxError('invalid-state', `${operation}: the crowd was destroyed.`);
  }

  slotOf(id: number, operation: string): number {
    this.checkLive(operation);
    return this.roster.slotOf(id, operation);
  }

  /** Checks all the ids, puts their slots in `selected`, and returns how many there are. */
  select(ids: Ids, operation: string): number {
    this.checkLive(operation);
    if (typeof ids !== 'object' || ids === null) {
      this.selected[0] = this.roster.slotOf(ids, operation);
      return 1;
    }
    if (!Number.isInteger(ids.length))
      throw invalidArgument(operation, 'the ids', 'an id or an array of them', ids);
    const selected = (this.selected = grown(this.selected, ids.length));
    for (let i = 0; i < ids.length; i++) selected[i] = this.roster.slotOf(ids[i], operation);
    return ids.length;
  }

  forEachSlot(visit: (slot: number) => void): void {
    for (let slot = 0; slot < this.roster.slotCount; slot++)
      if (this.roster.idBySlot[slot] !== 0) visit(slot);
  }

  /** Gives a slot that the roster has just filled its empty rows. */
  addRows(slot: number): void {
    this.records.add(slot);
    this.agenda.clear(slot);
    this.places.add(slot);
    this.mover?.add(slot);
    this.blendLists.reserve(slot + 1);
    this.noteJump(slot);
  }

  removeRows(slot: number): void {
    const { blendLists } = this;
    this.scheduler.announcer.settle(slot);
    this.bank.hold(this.records.entries[slot * ENTRY.size + ENTRY.clipSet], -1);
    this.swapFades.end(slot);
    this.scheduler.clearStale(slot);
    this.records.free(slot);
    this.agenda.clear(slot);
    blendLists.u32.fill(0, slot * blendLists.stride, (slot + 1) * blendLists.stride);
    blendLists.touch(slot);
  }

  /** Returns the new character's slot. The caller places it, then calls the slot listeners. */
  spawn(): number {
    const slot = this.roster.add();
    this.addRows(slot);
    this.resetState(slot).state[HEAD.seed] = Math.imul(++this.spawns, 0x632be5ab) >>> 0;
    this.save(slot);
    return slot;
  }

  /** Puts a new character's state in the walk. */
  resetState(slot: number): Walk {
    const walk = this.planner.select(slot);
    const { state } = walk;
    const { initialState } = this;
    for (let i = 0; i < initialState.length; i++) state[i] = initialState[i];
    state[HEAD.plannedAt] = this.clock.now;
    this.program.root.reset(walk, 0);
    return walk;
  }

  /** Empties the rows of a character that a snapshot is about to replace. */
  interrupt(slot: number): void {
    this.player?.clipEnded(slot, 'interrupted');
    this.removeRows(slot);
  }

  despawn(slot: number): void {
    this.player?.clipEnded(slot, 'despawned');
    this.removeRows(slot);
    this.roster.remove(slot);
    for (const listener of this.slotListeners) listener.despawned?.(slot);
  }

  /** Has stateful modifiers, such as springs, start afresh. */
  noteJump(slot: number): void {
    this.resets = (this.resets % 2 ** 30) + 1;
    this.blendLists.u32[slot * this.blendLists.stride + BLEND_LIST.resets] = this.resets;
    this.blendLists.touch(slot);
  }

  /** Sets one double of a character's head or parameters. Its plan does not depend on them until it is remade. */
  poke(slot: number, offset: number, value: number): void {
    const at = this.records.at(slot) + offset;
    if (this.records.heap[at] === value) return;
    this.records.heap[at] = value;
    this.scheduler.markStale(slot);
  }

  peek(slot: number, offset: number): number {
    return this.records.heap[this.records.at(slot) + offset];
  }

  /** A copy of a character's state as of now, with all commands so far applied. Changes to it are lost. */
  view(slot: number): Walk {
    this.scheduler.flushOne(slot);
    this.planner.time = this.clock.now;
    return this.planner.load(slot);
  }

  /**
   * A character's state as of now, to change and then `save`.
   *
   * @param isSaved Saves it at once, unchanged: its plan is dropped, and no longer refers to any take.
   */
  edit(slot: number, isSaved = false): Walk {
    const { planner, mover } = this;
    this.scheduler.announcer.settle(slot);
    planner.time = this.clock.now;
    const walk = planner.load(slot);
    if (mover) {
      mover.odometer.until = walk.state[HEAD.plannedAt];
      mover.catchUp(slot);
    }
    if (isSaved) this.save(slot);
    return walk;
  }

  /** Like `edit`, after any transitions that earlier commands have made due, for a command to what they lead to. */
  editSettled(slot: number): Walk {
    const walk = this.edit(slot);
    if (!this.scheduler.isStale(slot) || this.player) return walk;
    walk.isDry = true;
    this.planner.walkGraph();
    walk.isDry = false;
    walk.begin();
    return walk;
  }

  save(slot: number): void {
    this.planner.storeState(slot);
    this.scheduler.markStale(slot);
  }

  /** Takes the update's one step, or else queues its fixed steps for the caller to take. */
  beginUpdate(dt: number): void {
    const { fixedSteps } = this;
    this.log.beginUpdate();
    this.listeners.beginUpdate();
    this.scheduler.announcer.beginUpdate();
    if (!fixedSteps) return this.step(Math.min(dt, LONGEST_STEP));
    fixedSteps.fill(Math.min(dt, LONGEST_STEP));
    if (fixedSteps.isEmpty) this.step(0);
  }

  step(dt: number): void {
    this.scheduler.flush();
    if (dt > 0) {
      this.clock.advance(dt);
      this.scheduler.run(dt);
    }
    this.log.publish();
  }

  endUpdate(): void {
    const { scheduler, planner, counts } = this;
    counts.ticked = scheduler.ticked;
    counts.planned = scheduler.planned;
    counts.dropped = planner.dropped;
    scheduler.ticked = scheduler.planned = planner.dropped = 0;
  }

  shutDown(): void {
    this.isShutDown = true;
    this.player?.endAll();
    this.listeners.clear();
    this.bank.close();
  }

  private prepareSwap(sets: ReadonlySet<ClipSet>): void {
    const fadeFrom = this.swapFades.begin(this.clock.now, this.swapFade);
    this.forEachSlot((slot) => {
      const set = this.bank.set(this.records.entries[slot * ENTRY.size + ENTRY.clipSet]);
      if (sets.has(set)) fadeFrom(slot, this.edit(slot, true).clipSet);
    });
  }
}
