import { checkChoice, checkOptions } from '../common/check.js';
import { CrowdController } from '../control/crowd-controller.js';
import type { Ids } from '../control/roster.js';
import type { VisibilityCounts } from '../gpu/read-counts.js';
import { characterShape } from '../gpu/rig/character-shape.js';
import { layOutPalette } from '../gpu/rig/palette-layout.js';
import { CrowdDrawing } from './crowd-drawing.js';
import { CrowdModifiers, type ModifierHandle } from './crowd-modifiers.js';
import {
  controllerOptions,
  initialSettings,
  limitSettings,
  type CrowdLimits,
  type CrowdOptions,
} from './crowd-options.js';
import type { Engine } from './engine.js';
import { Looks } from './looks.js';
import { Poser, type PoserHost } from './poser.js';

export interface ReadJointsOptions {
  /** Default 'world'. 'model' leaves out the character's own position, rotation and scale. */
  space?: 'world' | 'model';
  /** Only these joints, in this order. Default: all, in the skeleton's order. */
  joints?: readonly string[];
}

/**
 * Any number of characters that share a skeleton, meshes, a graph and a modifier stack.
 * Made by `engine.createCrowd`. Calls that take `ids` take one id or a list of them.
 */
export class Crowd extends CrowdController {
  readonly engine: Engine;
  /** For renderers. */
  readonly drawing: CrowdDrawing;
  /** @internal */
  readonly poser: Poser;
  private readonly looks: Looks;
  private readonly stack: CrowdModifiers;

  /** @internal */
  constructor(engine: Engine, host: PoserHost, options: CrowdOptions) {
    super(controllerOptions(options));
    this.engine = engine;
    const settings = initialSettings(options);
    this.looks = new Looks(this.character);
    this.slotListeners.push({ spawned: () => undefined, despawned: (slot) => this.looks.clear(slot) });
    this.stack = new CrowdModifiers(this, options.modifiers ?? []);
    const shape = characterShape(this.character);
    const { appearances, morphOverrides } = this.looks;
    const plan = {
      source: this.source,
      shape,
      layout: layOutPalette(shape),
      appearances,
      morphOverrides,
      stage: this.stack.plan,
    };
    this.poser = new Poser(host, this, plan, settings);
    this.drawing = new CrowdDrawing(this.poser);
  }

  /** The per-character inputs of one of the crowd's modifiers. */
  modifier(name: string): ModifierHandle {
    return this.stack.handle(name);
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
  setTint(ids: Ids, colors: ArrayLike<number>): void {
    this.looks.setTint(this.slotList(ids, 'setTint'), colors);
  }

  /** Four numbers for your own shaders: one set for all, or one per id. */
  setUserData(ids: Ids, values: ArrayLike<number>): void {
    this.looks.setUserData(this.slotList(ids, 'setUserData'), values);
  }

  /** Shows or hides the meshes of one name, such as a helmet. `drawing.parts` lists the names. */
  setPartVisible(ids: Ids, part: string, visible: boolean): void {
    this.looks.setPartVisible(this.slotList(ids, 'setPartVisible'), part, visible);
  }

  /** Changes the limits that are given, from the next pose on. */
  setLimits(limits: CrowdLimits): void {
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
    const joints = (options.joints ?? skeleton.names).map((name) => skeleton.joint(name, 'readJoints'));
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

  private slotList(ids: Ids, operation: string): Uint32Array {
    return Uint32Array.from(typeof ids === 'object' && ids !== null ? ids : [ids], (id) =>
      this.slotOf(id, operation),
    );
  }
}
