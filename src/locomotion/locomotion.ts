// The entry to the code of `locomotion`, which is downloaded only for a crowd whose graph has such a node.
import { DRIVERS } from '../blend-list/layout.js';
import type { Controller } from '../control/controller.js';
import type { LocomotionPart } from '../control/movement/locomotion-part.js';
import type { CrowdGpu } from '../gpu/crowd-gpu.js';
import type { IdleOverrides, LocomotionScope } from '../graph/compile/locomotion-compiler.js';
import type { GaitOptions, NodeOf, TurnOptions } from '../graph/graph.js';
import { graphError, inGraph } from '../graph/graph-error.js';
import type { Node } from '../graph/nodes/node.js';
import { HEAD } from '../graph/runtime/character-state.js';
import type { ClipInstance } from '../graph/runtime/clip-instance.js';
import { randomOf } from '../graph/runtime/random.js';
import { feetOf, measureGait } from '../root-motion/measure-gait.js';
import { driveEntries } from './drive-entries.js';
import { Footsteps } from './footsteps.js';
import { gaitInPlace, type GaitRequest } from './gait.js';
import { GaitKernel } from './gait-kernel.js';
import { GaitState, MIN_MOVING_WEIGHT } from './gait-state.js';
import { GaitStepper } from './gait-stepper.js';
import { GaitTable } from './gait-table.js';
import { LocomotionNode, type SharedByNodes } from './locomotion-node.js';
import { PlayingNodes, PlayingNodesRoot } from './playing-nodes.js';
import { SavedGaits } from './saved-gaits.js';
import { twistedGaits } from './twisted-gaits.js';

/** Tells the random start of the gait from the other random numbers of the same seed. */
const PHASE_SALT = 0x6a09e667;

/** Puts together all that a crowd's `locomotion` nodes share. */
export class Locomotion implements LocomotionPart, SharedByNodes {
  readonly state: GaitState;
  readonly playing: PlayingNodes;
  readonly footsteps: Footsteps;
  private readonly nodes: LocomotionNode[] = [];

  /** The controller has only its clip bank and its mover so far. */
  constructor(readonly controller: Controller) {
    const { mover, bank, clock } = controller;
    const state = (this.state = new GaitState(mover));
    const footsteps = (this.footsteps = new Footsteps(state, controller, (slot) => this.startPhaseOf(slot)));
    const saved = new SavedGaits(state, footsteps, clock);
    this.playing = new PlayingNodes(state, bank);
    mover.gaits = new GaitStepper(state, footsteps, clock);
    controller.savedValues.push(saved);
    controller.watchSlots({
      spawned(slot) {
        state.reserve(controller.ids.slotCount);
        saved.clear(slot);
      },
      despawned: (slot) => saved.clear(slot),
    });
  }

  buildNode(options: NodeOf<'locomotion'>, { path, buildIdle, addClip }: LocomotionScope): Node {
    const { state } = this;
    const { skeleton } = this.controller.character;
    if (this.nodes.length === DRIVERS.maxTable)
      throw graphError(path, `a graph can have at most ${DRIVERS.maxTable} locomotion nodes.`);
    const feet =
      options.feet?.map((name) => inGraph(() => skeleton.joint(name, `${path}.feet`))) ?? feetOf(skeleton);
    const idle = buildIdle(this.idleOverrides(options, feet));
    const listed = (['gaits', 'turns'] as const).flatMap((list) =>
      (options[list] ?? []).map((item: string | GaitOptions | TurnOptions, i): GaitRequest => ({
        ...(typeof item === 'string' ? { clip: item } : item),
        path: `${path}.${list}[${i}]`,
        isTurn: list === 'turns',
        feet,
      })),
    );
    const add = (gait: GaitRequest): ClipInstance =>
      addClip({
        operation: gait.path,
        name: gait.clip,
        loop: 'repeat',
        rootMotion: false,
        inPlace: (clip) => gaitInPlace(clip, gait),
      });
    const instances = listed.map(add);
    const ofListed = new GaitTable(options, skeleton, listed, [...instances]);
    if (ofListed.duplicate) throw ofListed.duplicate;
    const copies = twistedGaits(ofListed).map(({ gait, twist }) => ({ ...gait.request, twist }));
    instances.push(...copies.map(add));
    const requests = instances.map(({ request }) => request);
    const node = new LocomotionNode(idle, state.nodeCount, options, [...listed, ...copies], requests, this);
    state.setTable(state.nodeCount++, node.createTable(instances));
    this.nodes.push(node);
    return node;
  }

  wrapRoot(root: Node): Node {
    return new PlayingNodesRoot(root, this.playing);
  }

  observeEvents(liveSlots: Uint32Array, since: number): void {
    this.footsteps.observe(liveSlots, since);
  }

  driveEntries(slot: number, stamp = this.controller.clock.stamp): Float64Array {
    this.state.catchUp?.(slot);
    return driveEntries(this.state, this.controller.source.blendLists, slot, stamp);
  }

  clipIds(): number[] {
    return this.state.tables.flatMap(({ instances }) => instances.map(({ clipId }) => clipId));
  }

  createGpu(gpu: CrowdGpu): Promise<GaitKernel> {
    return GaitKernel.create(gpu, this.state);
  }

  /** The idle plays on while the gaits hide it, so it must neither move the character nor be heard then. */
  private idleOverrides({ idle }: NodeOf<'locomotion'>, feet: readonly number[]): IdleOverrides {
    const { state, controller } = this;
    const isClip = typeof idle === 'string' || (idle.type === 'clip' && !idle.loop && !idle.section);
    return {
      rootMotion: false,
      inPlace: isClip ? (clip) => measureGait(clip, feet).clip : undefined,
      isMuted(id) {
        const slot = controller.ids.find(id);
        state.catchUp?.(slot);
        return state.solve(slot).moving >= MIN_MOVING_WEIGHT;
      },
    };
  }

  /** The phase at which a character takes its first step. */
  startPhaseOf(slot: number): number {
    const { state, controller } = this;
    const { options } = this.nodes[state.mover.steeringBySlot[slot] % state.nodeCount];
    return options.randomStart ? randomOf(controller.evaluator.read(slot, HEAD.seed) ^ PHASE_SALT) : 0;
  }
}
