import type { Character } from '../assets/character.js';
import { BLEND_ENTRY, BLEND_LIST } from '../blend-list/layout.js';
import type { PoseSource } from '../blend-list/pose-source.js';
import { PhalanxError } from '../common/errors.js';
import { checkSingleId, type Ids } from '../common/ids.js';
import { RowTable } from '../common/row-table.js';
import type { SavedValues } from '../common/saved-values.js';
import { unknownName } from '../common/suggest.js';
import { compilePlayer } from '../graph/compile/compile-player.js';
import { HEAD } from '../graph/runtime/character-state.js';
import type { ClipEnd, ClipEndPromises } from '../graph/runtime/clip-end-promises.js';
import { EvaluationContext } from '../graph/runtime/evaluation-context.js';
import type { CrowdEventType } from '../graph/runtime/event-kind.js';
import type { Program } from '../graph/runtime/program.js';
import { IdTable } from './characters/id-table.js';
import { TransformTable } from './characters/transform-table.js';
import { BASE_SET, ClipBank } from './clips/clip-bank.js';
import { PlayedClips } from './clips/played-clips.js';
import { SwapFades } from './clips/swap-fades.js';
import { ClipSwaps } from './commands/clip-swaps.js';
import type { GraphHandles, HandleByKind, NamedHandles } from './commands/graph-handles.js';
import { Player } from './commands/player.js';
import { StateEditor } from './commands/state-editor.js';
import type { StateMachine } from './commands/state-machine.js';
import { TimeCommands } from './commands/time-commands.js';
import { TransformCommands } from './commands/transform-commands.js';
import type { ControllerCode } from './controller-code.js';
import { checkControllerOptions, type ControllerOptions } from './controller-options.js';
import { Evaluator } from './evaluator.js';
import { EventDispatcher } from './events/event-dispatcher.js';
import { EventLog, type CrowdEvents } from './events/event-log.js';
import { Listeners, type CrowdListener } from './events/listeners.js';
import type { RootMotionAccumulator } from './motion/root-motion-accumulator.js';
import { TickRate } from './motion/tick-rate.js';
import type { LocomotionPart } from './movement/locomotion-part.js';
import { MotionCommands } from './movement/motion-commands.js';
import { MovementTable } from './movement/movement-table.js';
import { Mover } from './movement/mover.js';
import { SavedMovement } from './movement/saved-movement.js';
import { emptyCounts, Scheduler } from './scheduler.js';
import { Clock } from './time/clock.js';
import type { FixedSteps } from './time/fixed-steps.js';
import { WorkBudget } from './time/work-budget.js';
import { checkTransform, type TransformInput } from './transform.js';
import { findWarnings } from './warnings.js';

export interface SlotListener {
  spawned?(slot: number): void;
  despawned?(slot: number): void;
}

/**
 * The CPU's half of a crowd: its characters, their time, states, events and root motion. It needs no GPU.
 *
 * In: commands and time steps. Out: events, and `source`, which holds the blend lists and transforms that the GPU reads.
 *
 * This class only puts the parts together. `Crowd` calls the command objects, and the other parts are public so that
 * snapshots and the rest of src/crowd can use them.
 */
export class Controller {
  readonly character: Character;
  readonly source: PoseSource;
  /** The per-character values of other features, which snapshots carry too. */
  readonly savedValues: SavedValues[] = [];
  readonly slotListeners: SlotListener[] = [];
  /** Of the last update. */
  counts = emptyCounts();

  readonly transformCommands: TransformCommands;
  readonly motionCommands: MotionCommands;
  readonly timeCommands: TimeCommands;
  /** Undefined if the crowd has no graph. */
  readonly handles: GraphHandles | undefined;
  readonly clipSwaps: ClipSwaps;
  /** Undefined if the crowd has a graph. */
  readonly player: Player | undefined;

  readonly ids = new IdTable();
  readonly clock = new Clock();
  readonly budget = new WorkBudget();
  readonly log = new EventLog();
  readonly listeners = new Listeners(this.log, this.ids, this.clock);
  readonly transforms = new TransformTable(this.clock);
  readonly fixedSteps: FixedSteps | undefined;
  readonly tickRate: TickRate;
  readonly bank: ClipBank;
  readonly playedClips: PlayedClips;
  readonly program: Program;
  readonly evaluator: Evaluator;
  readonly dispatcher: EventDispatcher;
  readonly scheduler: Scheduler;
  readonly rootMotion: RootMotionAccumulator | undefined;
  readonly mover: Mover;
  /** Undefined unless the graph has a `locomotion` node. */
  readonly locomotion: LocomotionPart | undefined;

  private readonly swapFades: SwapFades;
  /** The pending promises of `finished`. */
  private readonly clipEnds: Pick<ClipEndPromises, 'resolve' | 'resolveAll'>;
  private readonly blendLists = new RowTable(BLEND_LIST.words + BLEND_ENTRY.words);
  private modifierResets = 0;
  private hasWarned = false;

  constructor(
    options: ControllerOptions,
    readonly code: ControllerCode,
  ) {
    const { ids, clock, budget, log, transforms, blendLists } = this;
    const { library, fixedStep, clipEvents, swapFade, maxBlendEntries } = checkControllerOptions(options);
    const { graph, rootMotion = false } = options;
    this.character = options.character;
    this.fixedSteps = fixedStep === undefined ? undefined : new code.steps!.FixedSteps(fixedStep);
    const tickRate = (this.tickRate = new TickRate(options.tickRate));

    const extractor =
      rootMotion === false ? undefined : new code.motion!.RootMotionExtractor(library.skeleton, rootMotion);
    const graphCode = graph === undefined ? undefined : code.graph;
    const bank = (this.bank = new ClipBank(library, extractor, graphCode, code.curves, {
      usedRequests: () => this.playedClips.requestsBySet(),
      beforeSwap: (sets) => this.clipSwaps.prepareLibraryChange(sets),
    }));
    if (extractor) {
      const { MotionIntegrator, RootMotionAccumulator } = code.motion!;
      const integrator = new MotionIntegrator(bank.instances, budget);
      const { apply } = extractor.settings;
      this.rootMotion = new RootMotionAccumulator(integrator, apply, transforms, blendLists, clock, tickRate);
    }
    const movement = new MovementTable(transforms, blendLists);
    this.mover = new Mover(movement, this.rootMotion?.applies ? this.rootMotion : undefined, clock);
    this.savedValues.push(new SavedMovement(this.mover, clock));
    this.locomotion = code.Locomotion && new code.Locomotion(this);
    const program =
      graph === undefined ? compilePlayer() : code.graph!.compileGraph(graph, bank, this.locomotion);
    this.program = program;
    const context = new EvaluationContext(program.stateSize, program.masks, clipEvents, maxBlendEntries, log);
    this.swapFades = new SwapFades(bank.slots);
    const evaluator = (this.evaluator = new Evaluator(program, context, ids, bank, this.swapFades));
    const dispatcher = (this.dispatcher = new EventDispatcher(log, bank.instances, ids, clock, budget));
    this.scheduler = new Scheduler(evaluator, dispatcher, this.rootMotion, blendLists, clock, budget);

    const editor = new StateEditor(ids, evaluator, this.scheduler, clock);
    const { dirty } = this.scheduler;
    this.transformCommands = new TransformCommands(ids, movement, this.rootMotion, dirty, clock);
    this.motionCommands = new MotionCommands(this.mover, this.transformCommands, editor);
    this.timeCommands = new TimeCommands(editor, program.root);
    this.savedValues.push(this.timeCommands.holds);
    const playedClips = (this.playedClips = new PlayedClips(evaluator, ids, bank));
    if ('named' in program) {
      this.handles = code.graph!.createHandles(editor, program, playedClips);
      this.scheduler.reweigher = code.graph!.createReweigher(this, program.root, blendLists);
      code.graph!.watchGroundSpeed(editor, program, this.mover);
    } else this.player = new Player(editor, program.root, bank, playedClips);
    this.clipEnds = this.handles?.ends ?? this.player!.node.clipEnds;
    this.clipSwaps = new ClipSwaps(editor, bank, this.swapFades, swapFade, playedClips);
    this.source = {
      get time() {
        return clock.now;
      },
      get slotCount() {
        return ids.slotCount;
      },
      blendLists,
      transforms: transforms.gpuRows,
      clips: bank.slots,
      masks: program.masks,
      hasAdditive: program.hasAdditive,
      hasGraph: options.graph !== undefined,
      maxBlendEntries,
    };
    bank.open();
    if (!this.player) this.logWarnings();
  }

  // Time. `Updater` calls the first three methods, and the listeners.

  /** @param seconds Of all the steps that the update will take. */
  beginUpdate(seconds: number): void {
    if (!this.hasWarned && this.bank.instances.length > 1) this.logWarnings();
    this.log.beginUpdate();
    this.listeners.beginUpdate();
    this.dispatcher.beginUpdate();
    this.mover.beginUpdate(seconds);
  }

  step(dt: number): void {
    this.scheduler.evaluateDirty();
    if (dt > 0) {
      const start = this.clock.now;
      this.clock.advance(dt);
      this.budget.beginStep(dt, this.clock.now, this.ids.count);
      this.scheduler.wakeDue();
      this.scheduler.counts.ticked += (this.rootMotion?.tickDue() ?? 0) + this.mover.step(start, dt);
      // A new ground speed may have set off transitions.
      this.scheduler.evaluateDirty();
    }
    this.handles?.ends.resolveDue();
    this.log.publish();
  }

  endUpdate(): void {
    this.counts = this.scheduler.counts;
    this.scheduler.counts = emptyCounts();
  }

  /** Brings the blend lists and transforms up to date with all commands so far. */
  flush(): void {
    this.checkLive('flush');
    this.bank.beginCall();
    this.scheduler.evaluateDirty();
  }

  // Characters

  get count(): number {
    return this.ids.count;
  }

  checkLive(operation: string): void {
    this.ids.checkLive(operation);
  }

  has(id: number): boolean {
    this.checkLive('has');
    checkSingleId('has', id);
    return this.ids.find(id) >= 0;
  }

  /** Throws 'stale-id'. */
  slotOf(id: number, operation: string): number {
    return this.ids.slotOf(id, operation);
  }

  /** Checks the ids, and returns their slots. The next call overwrites the result. */
  slotsOf(ids: Ids, operation: string): Uint32Array {
    return this.ids.slotsOf(ids, operation);
  }

  /** 0 for a free slot. */
  idOf(slot: number): number {
    return this.ids.idBySlot[slot] ?? 0;
  }

  /** Calls the listener after each spawn and each despawn. */
  watchSlots(listener: SlotListener): void {
    this.slotListeners.push(listener);
  }

  /** Returns the new characters' ids. */
  spawn(operation: string, count: number, input: TransformInput): Uint32Array {
    const { ids, evaluator, transforms } = this;
    ids.checkRoom(operation, count);
    const transform = checkTransform(operation, input, count);
    const spawned = new Uint32Array(count);
    for (let i = 0; i < count; i++) {
      const slot = ids.add();
      spawned[i] = ids.idBySlot[slot];
      this.addRows(slot);
      const context = evaluator.loadNew(slot, this.clock.now);
      context.state[HEAD.seed] = Math.imul(ids.spawns, 0x632be5ab) >>> 0;
      this.scheduler.storeEdited(context);
      transforms.set(slot, transform, i);
      for (const listener of this.slotListeners) listener.spawned?.(slot);
    }
    return spawned;
  }

  despawn(ids: Ids): void {
    // An id may be listed twice, and a slot listener may despawn other characters.
    for (const slot of this.slotsOf(ids, 'despawn').slice())
      if (this.idOf(slot) !== 0) this.despawnSlot(slot);
  }

  despawnSlot(slot: number): void {
    this.removeRows(slot, 'despawned');
    this.ids.remove(slot);
    for (const listener of this.slotListeners) listener.despawned?.(slot);
  }

  teleport(ids: Ids, transform: TransformInput): void {
    for (const slot of this.transformCommands.set('teleport', ids, transform)) this.resetModifiers(slot);
  }

  /** Gives a slot an empty row in each per-character table. */
  addRows(slot: number): void {
    this.bank.addSlot(slot);
    this.transforms.add(slot);
    this.rootMotion?.reset(slot);
    this.scheduler.add(slot);
    this.resetModifiers(slot);
  }

  /** @param clipEnd What a pending `finished` promise resolves to. */
  removeRows(slot: number, clipEnd: ClipEnd): void {
    const { blendLists } = this;
    this.clipEnds.resolve(slot, clipEnd);
    this.scheduler.remove(slot);
    this.rootMotion?.reset(slot);
    this.mover.table.clear(slot);
    this.bank.assign(slot, BASE_SET);
    this.swapFades.end(slot);
    this.timeCommands.holds.clear(slot);
    blendLists.u32.fill(0, blendLists.edit(slot), (slot + 1) * blendLists.stride);
  }

  // Events

  /** The events of the last update. */
  events(): CrowdEvents {
    if (this.dispatcher.isObserved) return this.log;
    const slots = this.ids.liveSlots();
    this.scheduler.observeEvents(slots);
    this.locomotion?.observeEvents(slots, this.dispatcher.updateStart);
    return this.log;
  }

  /** Returns a function that removes the listener. */
  on(type: CrowdEventType, name: string | undefined, listener: CrowdListener): () => void {
    this.checkLive('on');
    const { stateNames } = this.program;
    if (name !== undefined && (type === 'entered' || type === 'left') && !stateNames.includes(name))
      throw unknownName('on', 'state', name, "the crowd's graph", stateNames);
    const remove = this.listeners.add(type, name, listener);
    this.events();
    return remove;
  }

  // The commands that only some crowds have

  /** Finds a name among the graph's handles of one kind, or throws. */
  handle<Kind extends keyof HandleByKind>(kind: Kind, name: string): HandleByKind[Kind] {
    this.checkLive(kind);
    const handles = (this.handles as NamedHandles | undefined)?.[kind];
    const handle = handles?.get(name);
    if (handle) return handle;
    throw unknownName(kind, kind, name, "the crowd's graph", [...(handles?.keys() ?? [])]);
  }

  mainMachine(operation: string): StateMachine {
    this.checkLive(operation);
    if (this.handles?.mainMachine) return this.handles.mainMachine;
    const remedy = this.player ? 'Give createCrowd a graph, or use play().' : 'Add one to its graph.';
    throw new PhalanxError('invalid-state', `${operation}: this crowd has no state machine. ${remedy}`);
  }

  /** The commands that play clips by name. Throws if the crowd has a graph. */
  playerFor(operation: string): Player {
    this.checkLive(operation);
    if (this.player) return this.player;
    throw new PhalanxError(
      'invalid-state',
      `${operation}: this crowd has a graph, which decides what plays. Use travel(), parameter() or oneShot(), or make a crowd without one.`,
    );
  }

  /** Resolves the pending promises. Every later command throws. */
  destroy(): void {
    this.ids.isDestroyed = true;
    this.clipEnds.resolveAll('despawned');
    this.listeners.clear();
    this.bank.close();
  }

  /** Tells the modifiers that keep state, such as springs, to start afresh. */
  private resetModifiers(slot: number): void {
    const row = this.blendLists.edit(slot);
    this.blendLists.u32[row + BLEND_LIST.resets] = this.modifierResets = (this.modifierResets % 2 ** 30) + 1;
  }

  private logWarnings(): void {
    this.hasWarned = true;
    for (const warning of findWarnings(this)) console.warn(`Phalanx: ${warning}`);
  }
}
