import { bindingWarnings } from '../assets/bind-clip.js';
import type { Character } from '../assets/character.js';
import type { ClipLibrary } from '../assets/clip-library.js';
import { characterShape } from '../bake/rig/character-shape.js';
import { layOutPalette } from '../bake/rig/palette-layout.js';
import { APPEARANCE } from '../gpu/buffers/appearance-rows.js';
import { checkBoolean, checkChoice, checkInteger, checkOptions, invalidArgument } from '../common/check.js';
import { PhalanxError } from '../common/errors.js';
import type { Ids } from '../common/ids.js';
import { loadCode } from '../common/load-code.js';
import { unknownName } from '../common/suggest.js';
import {
  isMatrixOut,
  toNumbers,
  type ColorLike,
  type ListInput,
  type MatrixOut,
  type Vector3Like,
  type Vector4Like,
} from '../common/vectors.js';
import { Controller } from '../control/controller.js';
import type {
  ActiveClip,
  AlignInput,
  ClipEnd,
  CrowdEvents,
  CrowdEventType,
  CrowdListener,
  CommandDelayOptions,
  FadeOptions,
  MotionInput,
  NumbersOut,
  OneShot,
  Parameter,
  Playing,
  PlayOptions,
  PreloadOptions,
  QueueOptions,
  Reset,
  RestoreOptions,
  StateMachine,
  TimeSeek,
  TransformInput,
  Transition,
} from '../control/index.js';
import { restoreSnapshot } from '../control/snapshot/restore.js';
import { takeSnapshot } from '../control/snapshot/save.js';
import { findWarnings } from '../control/warnings.js';
import { Commands } from '../gpu/passes/commands.js';
import type { VisibilityCounts } from '../gpu/readback/visibility-counts.js';
import type { Locomotion } from '../locomotion/locomotion.js';
import type { Ragdolls } from '../ragdoll/ragdolls.js';
import type { Outfits } from '../wardrobe/outfits.js';
import { Attachments } from './attachments.js';
import type { AttachmentCode, CrowdCode } from './crowd-code.js';
import type { CrowdCurves } from './crowd-curves.js';
import { CrowdDrawing } from './crowd-drawing.js';
import type { CrowdModifiers, ModifierHandle } from './crowd-modifiers.js';
import {
  controllerOptions,
  initialSettings,
  limitSettings,
  type CrowdLimits,
  type CrowdOptions,
} from './crowd-options.js';
import type { Engine } from './engine.js';
import { Appearance } from './appearance.js';
import { withReadbackCode } from './load-readback-code.js';
import { readPickQuery, type PickInput } from './pick-query.js';
import type { PickHit } from './picking.js';
import { Poser } from './poser.js';
import { jointToModel, jointToWorld } from './world-space.js';

export interface ReadJointsOptions {
  /** Default 'world'. 'model' leaves out the character's own position, rotation and scale. */
  space?: 'world' | 'model';
  /** Only these joints, in this order. Default: all, in the skeleton's order. */
  joints?: readonly string[];
}

export interface AttachOptions {
  /** Leaves out the joint's scale at rest, so that a prop keeps its size on a rig scaled 100 times. Default false. */
  keepScale?: boolean;
}

/** A character of some crowd. */
export interface Member {
  crowd: Crowd;
  id: number;
}

/**
 * Any number of characters that share a skeleton, meshes, a graph and a modifier stack.
 * Made by `engine.createCrowd`. Calls that take `ids` take one id or a list of them.
 */
export class Crowd {
  readonly engine: Engine;
  readonly character: Character;
  /** See `CrowdOptions.name`. */
  readonly name: string | undefined;
  /** For renderers. */
  readonly drawing: CrowdDrawing;
  /** @internal */
  readonly controller: Controller;
  /** @internal */
  readonly poser: Poser;
  /** @internal */
  readonly attachments: Attachments;
  /** @internal */
  readonly stack: CrowdModifiers | undefined;
  /** @internal */
  readonly appearance: Appearance;
  private readonly outfits: Outfits | undefined;
  private readonly curves: CrowdCurves | undefined;

  /** @internal */
  constructor(engine: Engine, options: CrowdOptions, code: CrowdCode) {
    const controller = (this.controller = new Controller(controllerOptions(options), code));
    this.character = options.character;
    this.engine = engine;
    this.name = options.name;
    this.appearance = new Appearance(this.character, code.createMorphOverrides?.());
    controller.watchSlots({
      spawned: (slot) => this.appearance.spawned(slot),
      despawned: (slot) => this.appearance.despawned(slot),
    });
    this.attachments = new Attachments(this, controller);
    try {
      this.stack = code.createStack?.(this);
      this.poser = new Poser(engine.frameLoop, controller, {
        ...this.gpuData(options),
        packMorphDeltas: code.packMorphDeltas,
      });
      this.outfits = this.character.wardrobe?.createOutfits(this);
    } catch (error) {
      // The controller already watches the character's clip library.
      controller.destroy();
      throw error;
    }
    this.curves = code.createCurves?.(controller, this.appearance);
    this.drawing = new CrowdDrawing(this.poser, this.appearance.hiddenCounts, this.curves?.recordWords);
    controller.timeCommands.holds.onFreeze = () => this.loadKeptRecords();
    controller.savedValues.push(this.appearance, ...(this.stack ? [this.stack] : []));
  }

  // Characters and their transforms

  /** How many characters there are. */
  get count(): number {
    return this.controller.count;
  }

  /** Every character's id, in a new array. */
  ids(): Uint32Array {
    return this.controller.ids.liveIds();
  }

  /** False once the character has been despawned. */
  has(id: number): boolean {
    return this.controller.has(id);
  }

  /** Adds a character, by default at the origin, and returns its id. */
  spawn(transform: TransformInput = {}): number {
    return this.controller.spawn('spawn', 1, transform)[0];
  }

  /**
   * Adds `count` characters, and returns their ids.
   *
   * @example const ids = crowd.spawnMany(2, { position: [0, 0, 0, 5, 0, 0], scale: 1.2 });
   */
  spawnMany(count: number, transform: TransformInput = {}): Uint32Array {
    checkInteger('spawnMany', 'count', count, 0, 2 ** 53);
    return this.controller.spawn('spawnMany', count, transform);
  }

  /** Removes characters. Any later use of their ids is an error. */
  despawn(ids: Ids): void {
    this.controller.despawn(ids);
  }

  /** Moves characters as if they had walked there, so springs swing. */
  setTransform(ids: Ids, transform: TransformInput): void {
    this.controller.transformCommands.set('setTransform', ids, transform);
  }

  /** Moves characters, and resets their springs and other modifiers. */
  teleport(ids: Ids, transform: TransformInput): void {
    this.controller.teleport(ids, transform);
  }

  /**
   * Gives characters a position, a velocity or a yaw, from the game, a server or a navigation library. A character keeps
   * its velocity until the next call, and turns toward it at a limited rate unless it is given a yaw. A `locomotion` node
   * makes its feet cover the ground. No graph is evaluated, so everyone can be given a new motion in every frame. If a
   * compute shader moves the crowd, use `createMotionSource` instead.
   *
   * @example crowd.setMotion(ids, { position: positions, velocity: velocities });
   */
  setMotion(ids: Ids, motion: MotionInput): void {
    this.controller.motionCommands.setMotion(ids, motion);
  }

  /**
   * Eases characters onto an exact position and yaw, where they come to rest. Root motion goes on meanwhile, and only what
   * it would miss by is added. A later `setMotion` or `setTransform` ends it.
   *
   * @example
   * crowd.travel(id, 'sitDown');
   * crowd.alignTo(id, { position: chair.position, yaw: chair.yaw });
   */
  alignTo(ids: Ids, target: AlignInput): void {
    this.controller.motionCommands.alignTo(ids, target);
  }

  /** World xyz per second from `setMotion` and `alignTo`, glides included and root motion not. Three numbers per id. */
  velocity(ids: Ids): number[];
  velocity<Out extends NumbersOut | Vector3Like | readonly Vector3Like[]>(ids: Ids, out: Out): Out;
  velocity(ids: Ids, out: object = []): object {
    return this.controller.transformCommands.read('velocity', ids, out);
  }

  /** World xyz, including all root motion so far. For a list of ids, three numbers per id. */
  position(ids: Ids): number[];
  position<Out extends NumbersOut | Vector3Like | readonly Vector3Like[]>(ids: Ids, out: Out): Out;
  position(ids: Ids, out: object = []): object {
    return this.controller.transformCommands.read('position', ids, out);
  }

  /** An xyzw quaternion, including all root motion so far. For a list of ids, four numbers per id. */
  rotation(ids: Ids): number[];
  rotation<Out extends NumbersOut | Vector4Like | readonly Vector4Like[]>(ids: Ids, out: Out): Out;
  rotation(ids: Ids, out: object = []): object {
    return this.controller.transformCommands.read('rotation', ids, out);
  }

  /**
   * Radians about world +Y, from -π to π, including all root motion so far. For a tilted character it is the heading of
   * its +Z axis.
   */
  yaw(id: number): number;
  /** The same for each of a list of ids. */
  yaw(ids: ArrayLike<number>): number[];
  yaw<Out extends NumbersOut>(ids: Ids, out: Out): Out;
  yaw(ids: Ids, out?: NumbersOut): number | NumbersOut {
    return this.controller.transformCommands.yaw(ids, out);
  }

  /** A character's uniform scale. */
  scale(id: number): number {
    return this.controller.transformCommands.scale(id);
  }

  /**
   * For a crowd made with `rootMotion: { apply: false }`: the root motion since the last call, as four numbers per id.
   * The first three are a translation in world space, using the character's present rotation and scale. The fourth is
   * a rotation in radians about the character's own +Y, to apply after the translation.
   */
  takeRootMotion(ids: Ids): number[];
  takeRootMotion<Out extends NumbersOut>(ids: Ids, out: Out): Out;
  takeRootMotion(ids: Ids, out: NumbersOut = []): NumbersOut {
    return this.controller.transformCommands.takeRootMotion(ids, out);
  }

  // Playing clips by name, in a crowd without a graph

  /**
   * Plays a clip, and empties the queue. A clip that is already playing continues with the new speed and loop mode, so
   * this may be called every frame. A fade may interrupt another.
   *
   * @example crowd.play(id, 'Cheer', { fade: 0.2, loop: 'none' });
   */
  play(ids: Ids, clip: string, options: PlayOptions = {}): void {
    this.controller.playerFor('play').play(ids, clip, options);
  }

  /** Plays a clip when the clips before it have ended, or at once if none is playing. A loop ends with its cycle. */
  queue(ids: Ids, clip: string, options: QueueOptions = {}): void {
    this.controller.playerFor('queue').queue(ids, clip, options);
  }

  /** Goes to the rest pose, and empties the queue. */
  stop(ids: Ids, options: FadeOptions = {}): void {
    this.controller.playerFor('stop').stop(ids, options);
  }

  /** Holds the clip, and any fade, until `resume` or `play`. The queue is kept. */
  pause(ids: Ids): void {
    this.controller.playerFor('pause').setPaused(ids, true);
  }

  /** Continues after `pause`. */
  resume(ids: Ids): void {
    this.controller.playerFor('resume').setPaused(ids, false);
  }

  /**
   * Sets the default fade of `play`, `queue` and `stop` between two clips, for the whole crowd. '*' stands for any
   * clip. The first match among (from, to), (*, to), (from, *) and (*, *) is used. Without a match the fade is 0.
   *
   * @example crowd.setFade('*', '*', 0.2, { curve: 'inertial' });
   */
  setFade(from: string, to: string, seconds: number, options: Pick<FadeOptions, 'curve'> = {}): void {
    this.controller.playerFor('setFade').setFade(from, to, seconds, options);
  }

  /** The clip that a character is playing, or whose last frame it holds. Null in the rest pose. */
  playing(id: number): Playing | null {
    return this.controller.playerFor('playing').playing(id);
  }

  /**
   * Resolves when the present clip ends, is replaced or stopped, or its character is despawned. It never rejects.
   * In a graph it waits for the one-shot that was just fired, or else for the state of the main machine.
   *
   * @example
   * crowd.play(id, 'Death', { loop: 'none' });
   * if ((await crowd.finished(id)) === 'finished') crowd.despawn(id);
   */
  finished(id: number): Promise<ClipEnd> {
    return (this.controller.handles ?? this.controller.playerFor('finished')).finished(id);
  }

  // Driving a graph

  /** The names of the graph's parameters. */
  get parameterNames(): string[] {
    return [...(this.controller.handles?.parameter.keys() ?? [])];
  }

  /** @example crowd.parameter('speed').set(id, 2.5); */
  parameter(name: string): Parameter {
    return this.controller.handle('parameter', name);
  }

  /** @example crowd.oneShot('wave').fire(id); */
  oneShot(name: string): OneShot {
    return this.controller.handle('oneShot', name);
  }

  /** @example crowd.transition('stance').select(id, 'alert'); */
  transition(name: string): Transition {
    return this.controller.handle('transition', name);
  }

  /** @example crowd.timeSeek('reload').seek(id, 0.4); */
  timeSeek(name: string): TimeSeek {
    return this.controller.handle('timeSeek', name);
  }

  /** A state machine by its `name`. Without a name, the main machine: the graph's root, or the first machine below it. */
  stateMachine(name?: string): StateMachine {
    if (name === undefined) return this.controller.mainMachine('stateMachine');
    return this.controller.handle('stateMachine', name);
  }

  /** Sends characters to a state of the main machine, such as 'cheer' or 'combat/block', by the cheapest path. */
  travel(ids: Ids, state: string, options?: CommandDelayOptions): void;
  travel(...given: [Ids, string]): void {
    this.controller.mainMachine('travel').travel(...given);
  }

  /** The path of a character's state in the main machine, or null if the machine has stopped or ended. */
  state(id: number): string | null;
  /** The same for each of a list of ids. */
  state(ids: ArrayLike<number>): (string | null)[];
  state(ids: Ids): string | null | (string | null)[] {
    return this.controller.mainMachine('state').state(ids as number);
  }

  // Time, clips and events, with or without a graph

  /** Seconds that the crowd has been advanced. */
  get time(): number {
    return this.controller.clock.now;
  }

  /** The clips in a character's pose, heaviest first. It allocates, so it is for debugging and tests. */
  activeClips(id: number): ActiveClip[] {
    return this.controller.timeCommands.activeClips(id);
  }

  /**
   * Jumps to a time in the clips that are playing, with no root motion and none of the events in between. In a graph
   * it moves every clip of the current states, except a one-shot's shot.
   *
   * @param seconds One for all, or one per id. A loop wraps the time, and any other clip clamps it.
   */
  seek(ids: Ids, seconds: number | ArrayLike<number>): void {
    this.controller.timeCommands.seek(ids, seconds);
  }

  /**
   * Scales a character's time: its clips, fades and root motion. 0 holds it still, and a negative speed plays its clips
   * backward. The speed starts at 1.
   *
   * @param speeds One for all, or one per id.
   */
  setSpeed(ids: Ids, speeds: number | ArrayLike<number>): void {
    this.controller.timeCommands.setSpeed(ids, speeds);
  }

  /** See `setSpeed`. */
  speed(id: number): number {
    return this.controller.timeCommands.speed(id);
  }

  /** An inactive character is still drawn, but its time stands still and it takes no transition. */
  setActive(ids: Ids, isActive: boolean): void {
    this.controller.timeCommands.setActive(ids, isActive);
  }

  /** See `setActive`. */
  isActive(id: number): boolean {
    return this.controller.timeCommands.isActive(id);
  }

  /**
   * Stops characters' time, apart from `setActive`, and keeps their poses on the GPU, which makes them far cheaper to pose.
   * They can still be moved, tinted and hidden.
   *
   * @example if ((await crowd.finished(id)) === 'finished') crowd.freeze(id);
   */
  freeze(ids: Ids): void {
    this.controller.timeCommands.setFrozen('freeze', ids, true);
  }

  /** Lets frozen characters go on from where they stopped. */
  unfreeze(ids: Ids): void {
    this.controller.timeCommands.setFrozen('unfreeze', ids, false);
  }

  /** See `freeze`. */
  isFrozen(id: number): boolean {
    return this.controller.timeCommands.isFrozen(id);
  }

  /**
   * Seeds characters' random starts, speeds, choices and delays. The default seed depends on the order of spawning.
   *
   * @param seeds One per id, or one for all, which then draw the same numbers. Whole numbers below 2³².
   */
  setSeed(ids: Ids, seeds: number | ArrayLike<number>): void {
    this.controller.timeCommands.setSeed(ids, seeds);
  }

  /** The library that the crowd plays from. Changes to the library take effect at once. */
  get clips(): ClipLibrary {
    return this.controller.bank.library;
  }

  /**
   * Has characters play from another library. Its clips replace the crowd's clips of the same names, and the crowd's
   * library supplies the rest. A clip that is playing keeps its phase. Null goes back to the crowd's library alone.
   *
   * @param options Default: the crowd's `swapFade` and `swapCurve`.
   * @example crowd.setClips(id, axeMoves.clips, { fade: 0.2 });
   */
  setClips(ids: Ids, clips: ClipLibrary | null, options: FadeOptions = {}): void {
    this.controller.clipSwaps.setClips(ids, clips, options);
  }

  /**
   * Prepares clips in slices of about 12 ms, so that their first play stalls nothing. It rejects for an unknown name,
   * for a clip that is past a limit, and if the crowd is destroyed first.
   *
   * @example await crowd.preload(['mocap/take']);
   */
  async preload(names: string | readonly string[], options: PreloadOptions = {}): Promise<void> {
    // The caller may reuse both while the code loads.
    const ownNames = Array.isArray(names) ? [...names] : names;
    checkOptions('preload', options, ['clips']);
    const ownOptions = { clips: options.clips };
    const { preloadClips } = await loadCode('preload', import('./preload.js'));
    return preloadClips(this.controller, this.poser.data.shape, ownNames, ownOptions);
  }

  /**
   * Options that are allowed but probably not meant, given the clips that the crowd has now. A crowd with a graph logs
   * the warnings when it is made. A crowd without a graph logs them in the first update in which a clip plays.
   * The list ends with the `warnings` of the crowd's clip libraries.
   */
  get warnings(): readonly string[] {
    const { sets, library, curveWarnings } = this.controller.bank;
    const clips = sets.flatMap((set) => [...(set?.library ?? [])]);
    return [...findWarnings(this.controller), ...curveWarnings, ...bindingWarnings(clips, library.skeleton)];
  }

  /** The events of the last update. */
  get events(): CrowdEvents {
    return this.controller.events();
  }

  /**
   * Calls a listener for each event of one type, or of one type and name, once every crowd has advanced. The listener
   * may call into any crowd. Events of a character that has since been despawned are skipped.
   *
   * @returns A function that removes the listener.
   * @example crowd.on('event', 'footstep', ({ id, weight }) => playStep(crowd.position(id), weight));
   */
  on(type: CrowdEventType, listener: CrowdListener): () => void;
  on(type: CrowdEventType, name: string, listener: CrowdListener): () => void;
  on(type: CrowdEventType, first: string | CrowdListener, second?: CrowdListener): () => void {
    if (typeof first !== 'string') return this.controller.on(type, undefined, first);
    return this.controller.on(type, first, second as CrowdListener);
  }

  // Snapshots

  /**
   * The state of the whole crowd, or of one character, as bytes for a save game or a rollback. After a restore, the same
   * commands and steps give the same states, events and root motion. Taking a snapshot changes nothing.
   */
  snapshot(id?: number): Uint8Array<ArrayBuffer> {
    return takeSnapshot(this.controller, id);
  }

  /**
   * Goes back to a whole crowd's snapshot, with its ids and its time. The snapshot must be of the same graph, unless
   * `adapt` is given. A snapshot that is refused changes nothing.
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
    return restoreSnapshot(this.controller, snapshot, second, third);
  }

  // Modifiers and appearance

  /** The per-character inputs of one of the crowd's modifiers. */
  modifier(name: string): ModifierHandle {
    this.controller.checkLive('modifier');
    const handle = this.stack?.handles.get(name);
    if (handle) return handle;
    if (name === 'ragdoll' && this.stack?.ragdolls)
      throw new PhalanxError('invalid-argument', 'modifier: for the ragdoll, use crowd.ragdoll().');
    const known = [...(this.stack?.handles.keys() ?? [])];
    throw unknownName('modifier', 'modifier', name, `the crowd of ${this.character.name}`, known);
  }

  /** The commands and events of a crowd that has `ragdoll()` among its modifiers. */
  ragdoll(): Ragdolls {
    this.controller.checkLive('ragdoll');
    if (this.stack?.ragdolls) return this.stack.ragdolls.handle;
    throw new PhalanxError('invalid-state', "ragdoll: add ragdoll() to the crowd's modifiers.");
  }

  /**
   * Sets a morph or an expression by name, over whatever the clips give it.
   *
   * @param weights One for all, or one per id.
   * @param amount From 0, the animated weight, to 1, this one. Default 1.
   */
  setMorph(ids: Ids, name: string, weights: number | ArrayLike<number>, amount = 1): void {
    this.appearance.setMorph('setMorph', this.slotList(ids, 'setMorph'), name, weights, amount);
  }

  /** Hands a morph or an expression back to the clips. */
  clearMorph(ids: Ids, name: string): void {
    this.appearance.setMorph('clearMorph', this.slotList(ids, 'clearMorph'), name, 0, 0);
  }

  /**
   * A curve's value as of the last `advance` or command: blended, with `setCurve`, and before modifiers. It is worked out
   * on the CPU at once. An expression's weight is the curve of its name.
   *
   * @example if (crowd.curve(id, 'damage') > 0.5) hurtNeighbours(id);
   */
  curve(id: number, name: string): number;
  /** The same for each of a list of ids. */
  curve(ids: ArrayLike<number>, name: string): number[];
  curve(ids: Ids, name: string): number | number[] {
    return this.curvesFor('curve', name).read(ids, name);
  }

  /**
   * Sets a curve over whatever the clips give it. For an expression it is `setMorph`.
   *
   * @param values One for all, or one per id.
   * @param amount From 0, the animated value, to 1, this one. Default 1.
   */
  setCurve(ids: Ids, name: string, values: number | ArrayLike<number>, amount = 1): void {
    this.curvesFor('setCurve', name).set('setCurve', ids, name, values, amount);
  }

  /** Hands a curve back to the clips. */
  clearCurve(ids: Ids, name: string): void {
    this.curvesFor('clearCurve', name).set('clearCurve', ids, name, 0, 0);
  }

  /** Multiplies the base colour. Linear rgb or rgba: one for all, or one per id. */
  setTint(ids: Ids, colors: ListInput<ColorLike | Vector3Like>): void {
    const slots = this.slotList(ids, 'setTint');
    this.appearance.setTint(slots, toNumbers('setTint', 'the colour', colors, 'rgba', slots.length));
  }

  /** Four numbers for your own shaders: one set for all, or one per id. */
  setUserData(ids: Ids, values: ListInput<Vector4Like | ColorLike>): void {
    const slots = this.slotList(ids, 'setUserData');
    this.appearance.setUserData(slots, toNumbers('setUserData', 'the data', values, 'vector4', slots.length));
  }

  /** Shows or hides the meshes of one name, such as a helmet. `drawing.parts` lists the names. */
  setPartVisible(ids: Ids, part: string, visible: boolean): void {
    this.appearance.setPartVisible(this.slotList(ids, 'setPartVisible'), part, visible);
  }

  /** The items, colours and textures that each character wears. The character must come from `createWardrobe`. */
  outfit(): Outfits {
    this.controller.checkLive('outfit');
    if (this.outfits) return this.outfits;
    throw new PhalanxError('invalid-state', "outfit: make the crowd's character with createWardrobe().");
  }

  /** A hidden character is neither posed nor drawn, and nor are its attachments. Its time and events go on. */
  setVisible(ids: Ids, visible: boolean): void {
    const slots = this.slotList(ids, 'setVisible');
    checkBoolean('setVisible', 'visible', visible);
    for (const slot of slots) this.attachments.setHidden(slot, !visible);
  }

  // Attachments

  /**
   * Makes characters of this crowd children of a joint of another crowd's characters, on the GPU, after modifiers. Their
   * position, rotation and scale are then relative to that joint, and they are despawned with their parents.
   *
   * @param parentIds One for all, or one per id.
   * @example
   * swords.attach(swords.spawn({ position: [0, 0.1, 0] }), knights, knightId, 'RightHand');
   */
  attach(ids: Ids, parents: Crowd, parentIds: Ids, joint: string, options: AttachOptions = {}): void {
    const slots = this.slotList(ids, 'attach');
    checkOptions('attach', options, ['keepScale']);
    const parentSlot = this.partners('attach', slots.length, parents, parentIds);
    if (parents === this) {
      throw new PhalanxError(
        'invalid-argument',
        'attach: a crowd cannot carry its own characters. Make a second crowd of the same character: they share their clips.',
      );
    }
    const { attachAll } = this.engine.frameLoop.attachmentCode as AttachmentCode;
    attachAll(this, slots, parents, parentSlot, joint, options);
  }

  /**
   * The reverse of `attach`: characters of this crowd, which the game moves, drive a bone of another's. At each
   * pose their world position and rotation become the targets of a modifier, such as `boneOverride` or `twoBoneIk`.
   *
   * @param drivenIds One per id.
   * @param options `rotation: false` drives only the position.
   */
  drive(
    ids: Ids,
    driven: Crowd,
    drivenIds: Ids,
    modifier: string,
    options: { rotation?: boolean } = {},
  ): void {
    const slots = this.slotList(ids, 'drive');
    checkOptions('drive', options, ['rotation']);
    const theirs = this.partners('drive', slots.length, driven, drivenIds);
    const handle = driven.modifier(modifier);
    const drivers = (driven.stack as CrowdModifiers).driversOf(this.poser);
    drivers.startAll(slots, driven.attachments, theirs, handle, options.rotation);
  }

  /** Ends `attach` and `drive`. An attached character stays at its present world transform, before modifiers. */
  detach(ids: Ids): void {
    for (const slot of this.slotList(ids, 'detach')) {
      this.poser.drivers?.stop(slot);
      this.engine.frameLoop.attachmentCode?.detachInPlace(this, slot);
    }
  }

  /** The characters that are attached directly to a character. */
  attached(id: number): Member[] {
    const slot = this.slotOf(id, 'attached');
    return this.attachments.hierarchy?.childrenOf(slot) ?? [];
  }

  // Reading poses

  /** A character's index in per-character GPU buffers of your own. It is kept for life, and reused after a despawn. */
  slot(id: number): number {
    return this.slotOf(id, 'slot');
  }

  /**
   * One joint's column-major world 4x4 as of the last `advance` or command, before modifiers. It is worked out on
   * the CPU at once, so it suits a few characters a frame: `readJoints` suits many.
   */
  jointMatrix(id: number, joint: string, out?: number[], space?: 'world' | 'model'): number[];
  jointMatrix<Out extends Float32Array | Float64Array | MatrixOut>(
    id: number,
    joint: string,
    out: Out,
    space?: 'world' | 'model',
  ): Out;
  jointMatrix(
    id: number,
    joint: string,
    out: number[] | Float32Array | Float64Array | MatrixOut = [],
    space: 'world' | 'model' = 'world',
  ): typeof out {
    if (isMatrixOut(out)) {
      out.fromArray(this.jointMatrix(id, joint, [], space));
      return out;
    }
    const slot = this.slotOf(id, 'jointMatrix');
    if (!Array.isArray(out) && !(ArrayBuffer.isView(out) && out.length >= 16))
      throw invalidArgument(
        'jointMatrix',
        'out',
        'an array, a typed array of 16 numbers, or a 4×4 matrix',
        out,
      );
    checkChoice('jointMatrix', 'space', space, ['world', 'model']);
    const index = this.character.skeleton.joint(joint, 'jointMatrix');
    const matrix = (space === 'world' ? jointToWorld : jointToModel)(this.attachments, slot, index);
    matrix.forEach((value, i) => (out[i] = value));
    return out;
  }

  /** The nearest character whose triangles a ray or a pixel meets, after modifiers. It takes a few readbacks. */
  async pick(query: PickInput): Promise<PickHit | undefined> {
    const checked = readPickQuery(query);
    return withReadbackCode('pick', ({ pick }) => pick(this, this.appearance, checked));
  }

  /** Changes the limits that are given, from the next pose on. */
  setLimits(limits: CrowdLimits): void {
    this.controller.checkLive('setLimits');
    Object.assign(this.poser.data.settings, limitSettings('setLimits', limits));
    this.poser.loadSharingIfLarge();
  }

  /**
   * A column-major 4x4 per joint, after modifiers, as of the last pose. For several ids, one character follows
   * another. It works for culled characters too. The GPU may take some frames to answer.
   */
  async readJoints(ids: Ids, options: ReadJointsOptions = {}): Promise<Float32Array> {
    const slots = this.slotList(ids, 'readJoints');
    checkOptions('readJoints', options, ['space', 'joints']);
    const space = checkChoice('readJoints', 'space', options.space ?? 'world', ['world', 'model']);
    const { skeleton } = this.character;
    const names = options.joints ?? skeleton.names;
    if (!Array.isArray(names)) throw invalidArgument('readJoints', 'joints', 'a list of names', names);
    const joints = names.map((name) => skeleton.joint(name, 'readJoints'));
    const width = joints.length * 16;
    const out = new Float32Array(slots.length * width);
    await this.poser
      .prepareToRead('readJoints')
      .forEachPalette(slots, (palette, first, count) =>
        withReadbackCode('readJoints', ({ readJointMatrices }) =>
          readJointMatrices(
            palette,
            this.poser.data.layout,
            joints,
            space,
            out.subarray(first * width, (first + count) * width),
          ),
        ),
      );
    return out;
  }

  /** World xyz of every vertex of every mesh, in the character's order, as drawn at LOD 0 in the last pose. */
  async readVertices(id: number): Promise<Float32Array> {
    const slot = this.slotOf(id, 'readVertices');
    const reader = this.poser.prepareToRead('readVertices');
    const palette = reader.copyPose(slot);
    return withReadbackCode('readVertices', ({ skinVertices }) => skinVertices(reader, palette));
  }

  /** How many characters the last pose posed, dropped and listed for drawing. */
  async readCounts(): Promise<VisibilityCounts> {
    const commands = new Commands(this.poser.liveGpu('readCounts').context);
    const counts = this.poser.readCounts(commands);
    commands.submit();
    return counts;
  }

  /** Frees the crowd's memory. Every later call but this one throws. */
  destroy(): void {
    this.poser.destroy();
  }

  /** @internal Throws 'stale-id'. */
  slotOf(id: number, operation: string): number {
    return this.controller.slotOf(id, operation);
  }

  /** If the code cannot be had, frozen characters stay still, but cost as much as any other. */
  private loadKeptRecords(): void {
    const { poser } = this;
    poser.loading ??= loadCode('freeze', import('../still/kept-records.js')).then(
      ({ KeptRecords }) => KeptRecords.of(this).ready,
      (error) => poser.gpu?.context.memory.onError?.(error),
    );
  }

  private curvesFor(operation: string, name: string): CrowdCurves {
    this.controller.checkLive(operation);
    if (this.curves) return this.curves;
    throw unknownName(operation, 'curve', name, this.character.name, []);
  }

  private gpuData(limits: CrowdLimits): Poser['data'] {
    const { attachments, stack } = this;
    const { source, bank } = this.controller;
    const { table: appearances, morphOverrides } = this.appearance;
    const { skeleton } = bank.curves ?? this.character;
    const shape = characterShape({ skeleton, meshes: this.character.meshes });
    const layout = layOutPalette(shape);
    appearances.widen(APPEARANCE.outfit + layout.outfitLength * 4);
    const settings = initialSettings(limits, layout.recordStride * 16);
    const gaits = this.controller.locomotion as Locomotion | undefined;
    return {
      source,
      shape,
      layout,
      appearances,
      morphOverrides,
      morphOverridesWgsl: this.appearance.morphs?.wgsl,
      attachments,
      settings,
      stack: stack?.data,
      gaits,
    };
  }

  /** Checks one id of another crowd for all, or one for each. Gives the slot that goes with each. */
  private partners(operation: string, count: number, crowd: Crowd, ids: Ids): (index: number) => number {
    if (!(crowd instanceof Crowd) || crowd.engine !== this.engine) {
      throw invalidArgument(operation, 'the other crowd', 'a crowd of the same engine', crowd);
    }
    const slots = crowd.slotList(ids, operation);
    if (slots.length !== 1 && slots.length !== count) {
      throw invalidArgument(operation, "the other crowd's ids", `one id, or ${count}`, ids);
    }
    return (index) => slots[index % slots.length];
  }

  /** @internal */
  slotList(ids: Ids, operation: string): Uint32Array {
    return this.controller.slotsOf(ids, operation).slice();
  }
}
