import { checkBoolean, checkChoice, checkOptions, invalidArgument } from '../common/check.js';
import type { Ids } from '../common/ids.js';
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
import type { PreloadOptions } from '../control/clips/preload.js';
import { CrowdController } from '../control/crowd-controller.js';
import type { VisibilityCounts } from '../gpu/readback/read-counts.js';
import { characterShape } from '../bake/rig/character-shape.js';
import { layOutPalette } from '../bake/rig/palette-layout.js';
import { Attachments } from './attachments.js';
import type { CrowdCode } from './crowd-code.js';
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
import { Looks } from './looks.js';
import { pick, toRay, type PickHit, type PickInput } from './picking.js';
import { Poser, type PoserHost } from './poser.js';
import { preloadClips } from './preload.js';
import { characterToWorld, forEachBounds, jointToModel, jointToWorld, toTransform } from './world-space.js';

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
export class Crowd extends CrowdController {
  readonly engine: Engine;
  /** See `CrowdOptions.name`. */
  readonly name: string | undefined;
  /** For renderers. */
  readonly drawing: CrowdDrawing;
  /** @internal */
  readonly poser: Poser;
  /** @internal */
  readonly links: Attachments;
  private readonly looks: Looks;
  private readonly stack: CrowdModifiers | undefined;

  /** @internal */
  constructor(engine: Engine, host: PoserHost, options: CrowdOptions, code: CrowdCode) {
    super(controllerOptions(options), code);
    this.engine = engine;
    this.name = options.name;
    this.looks = new Looks(this.character);
    this.slotListeners.push({
      spawned: (slot) => this.looks.spawned(slot),
      despawned: (slot) => this.looks.clear(slot),
    });
    this.links = new Attachments(this, () => this.poser.gpu);
    try {
      this.stack = code.createStack?.(this);
      this.poser = new Poser(host, this, this.planGpu(options), code.posing);
    } catch (error) {
      // The controller already watches the character's clip library.
      this.shutDown();
      throw error;
    }
    this.drawing = new CrowdDrawing(this.poser);
    this.savedValues.push(this.looks, ...(this.stack ? [this.stack] : []));
  }

  /**
   * Prepares clips in slices of about 12 ms, so that their first play stalls nothing. It rejects for an unknown name,
   * for a clip that is past a limit, and if the crowd is destroyed first.
   *
   * @example await crowd.preload(['mocap/take']);
   */
  preload(names: string | readonly string[], options: PreloadOptions = {}): Promise<void> {
    return preloadClips(this.core, this.poser.plan.shape, names, options);
  }

  /** The per-character inputs of one of the crowd's modifiers. */
  modifier(name: string): ModifierHandle {
    this.core.checkLive('modifier');
    const handle = this.stack?.handles.get(name);
    if (handle) return handle;
    const known = [...(this.stack?.handles.keys() ?? [])];
    throw unknownName('modifier', 'modifier', name, `the crowd of ${this.character.name}`, known);
  }

  /**
   * Sets a morph or an expression by name, over whatever the clips give it.
   *
   * @param weights One for all, or one per id.
   * @param amount From 0, the animated weight, to 1, this one. Default 1.
   */
  setMorph(ids: Ids, name: string, weights: number | ArrayLike<number>, amount = 1): void {
    this.looks.setMorph('setMorph', this.slotList(ids, 'setMorph'), name, weights, amount);
  }

  /** Hands a morph or an expression back to the clips. */
  clearMorph(ids: Ids, name: string): void {
    this.looks.setMorph('clearMorph', this.slotList(ids, 'clearMorph'), name, 0, 0);
  }

  /** Multiplies the base colour. Linear rgb or rgba: one for all, or one per id. */
  setTint(ids: Ids, colors: ListInput<ColorLike | Vector3Like>): void {
    const slots = this.slotList(ids, 'setTint');
    this.looks.setTint(slots, toNumbers('setTint', 'the colour', colors, 'rgba', slots.length));
  }

  /** Four numbers for your own shaders: one set for all, or one per id. */
  setUserData(ids: Ids, values: ListInput<Vector4Like | ColorLike>): void {
    const slots = this.slotList(ids, 'setUserData');
    this.looks.setUserData(slots, toNumbers('setUserData', 'the data', values, 'vector4', slots.length));
  }

  /** Shows or hides the meshes of one name, such as a helmet. `drawing.parts` lists the names. */
  setPartVisible(ids: Ids, part: string, visible: boolean): void {
    this.looks.setPartVisible(this.slotList(ids, 'setPartVisible'), part, visible);
  }

  /** A hidden character is neither posed nor drawn, and nor is what it carries. Its time and events go on. */
  setVisible(ids: Ids, visible: boolean): void {
    const slots = this.slotList(ids, 'setVisible');
    checkBoolean('setVisible', 'visible', visible);
    for (const slot of slots) this.links.setHidden(slot, !visible);
  }

  /**
   * Hangs characters of this crowd on a joint of another crowd's, on the GPU, after modifiers. Their own position,
   * rotation and scale then count from that joint, and they are despawned with their carriers.
   *
   * @param carrierIds One for all, or one per id.
   * @example
   * swords.attach(swords.spawn({ position: [0, 0.1, 0] }), knights, knightId, 'RightHand');
   */
  attach(ids: Ids, carriers: Crowd, carrierIds: Ids, joint: string, options: AttachOptions = {}): void {
    const slots = this.slotList(ids, 'attach');
    checkOptions('attach', options, ['keepScale']);
    const theirs = this.partners('attach', slots.length, carriers, carrierIds);
    const carrier = carriers.links;
    this.links.checkCarrier(carrier);
    const index = carriers.character.skeleton.joint(joint, 'attach');
    const scale = options.keepScale ? 1 / carrier.restScale(index) : 1;
    slots.forEach((slot, i) => this.links.attach(slot, { carrier, slot: theirs(i), joint: index, scale }));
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
    const shared = {
      crowd: driven.links,
      modifier: driven.modifier(modifier),
      turns: options.rotation ?? true,
    };
    slots.forEach((slot, i) => this.poser.drivers.start(slot, { ...shared, id: driven.idOf(theirs(i)) }));
  }

  /** Ends `attach` and `drive`. An attached character is left in the world where its joint, before modifiers, holds it now. */
  detach(ids: Ids): void {
    for (const slot of this.slotList(ids, 'detach')) {
      this.poser.drivers.stop(slot);
      if (!this.links.hook(slot)) continue;
      this.setTransform(this.idOf(slot), toTransform(characterToWorld(this.links, slot)));
      this.links.detach(slot);
    }
  }

  /** What hangs directly on a character. */
  attached(id: number): Member[] {
    return this.links
      .carriedBy(this.slotOf(id, 'attached'))
      .map(({ crowd: { controller }, slot }) => ({ crowd: controller as Crowd, id: controller.idOf(slot) }));
  }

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
    const find =
      checkChoice('jointMatrix', 'space', space, ['world', 'model']) === 'world'
        ? jointToWorld
        : jointToModel;
    find(this.links, slot, this.character.skeleton.joint(joint, 'jointMatrix')).forEach(
      (value, i) => (out[i] = value),
    );
    return out;
  }

  /** The nearest character whose triangles a ray or a pixel meets, after modifiers. It takes a few readbacks. */
  async pick(query: PickInput): Promise<PickHit | undefined> {
    const ray = toRay(query);
    this.poser.prepareToRead('pick');
    const { meshes, flesh } = this.poser.plan.shape;
    return pick(
      {
        meshes,
        flesh,
        forEachBounds: (visit) => forEachBounds(this.links, visit),
        has: (id) => this.has(id),
        isPartVisible: (id, part) => this.looks.isPartVisible(this.slotOf(id, 'pick'), part),
        readJoints: (ids) => this.readJoints(ids),
        readVertices: (id) => this.readVertices(id),
      },
      ray,
    );
  }

  /** Changes the limits that are given, from the next pose on. */
  setLimits(limits: CrowdLimits): void {
    this.core.checkLive('setLimits');
    Object.assign(this.poser.settings, limitSettings('setLimits', limits));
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
    return this.poser.prepareToRead('readJoints').joints(slots, joints, space);
  }

  /** World xyz of every vertex of every mesh, in the character's order, as drawn at LOD 0 in the last pose. */
  async readVertices(id: number): Promise<Float32Array> {
    const slot = this.slotOf(id, 'readVertices');
    return this.poser.prepareToRead('readVertices').vertices(slot);
  }

  /** How many characters the last pose posed, dropped and listed for drawing. */
  readCounts(): Promise<VisibilityCounts> {
    return this.poser.readCounts();
  }

  /** Frees the crowd's memory. Every later call but this one throws. */
  destroy(): void {
    this.poser.destroy();
  }

  private planGpu(limits: CrowdLimits): Poser['plan'] {
    const { source, links, looks, stack } = this;
    const { appearances, morphOverrides } = looks;
    const shape = characterShape(this.character);
    const layout = layOutPalette(shape);
    const settings = initialSettings(limits, layout.recordStride * 16);
    return { source, shape, layout, appearances, morphOverrides, links, settings, stage: stack?.plan };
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

  private slotList(ids: Ids, operation: string): Uint32Array {
    const count = this.core.select(ids, operation);
    return new Uint32Array(this.core.selected.subarray(0, count));
  }
}
