import type { Clip } from '../../assets/clip.js';
import { cached } from '../../common/cached.js';
import type { Controller } from '../../control/controller.js';
import type { MachineNode } from '../../graph/nodes/machine-node.js';
import type { Node } from '../../graph/nodes/node.js';
import { ClipNode } from '../../graph/nodes/clip-node.js';
import type { ClipInstance } from '../../graph/runtime/clip-instance.js';
import { TIME_EPSILON } from '../../graph/runtime/evaluation-context.js';
import type { GraphProgram } from '../../graph/runtime/program.js';
import type { RagdollSetup } from '../setup.js';
import { clipPose, restPose, type BodyFrames } from './body-pose.js';
import { ClipLayer, SWITCH_SECONDS, type ClipProgress } from './clip-layer.js';
import { endAtOrigin } from './end-at-origin.js';

/** What a name in `GetUpOptions` plays. */
export interface GetUpMotion {
  readonly name: string;
  /** Whether the clip's root motion moves the character, in a crowd that has any. */
  readonly hasRootMotion: boolean;
  /** Throws if a character cannot play it. */
  check(slot: number): void;
  /** Model space. */
  firstPose(slot: number): BodyFrames;
  /** @param wait Seconds until the ragdoll's pose has faded. */
  play(slot: number, wait: number): void;
  /** After a restore. */
  resume(slot: number, wait: number, saved: { age: number; phase: number }): void;
  /** Undefined once it is over. */
  progress(slot: number): ClipProgress | undefined;
}

/** The get-up motions of one crowd, by name. */
export class GetUpMotions {
  readonly layer: ClipLayer;
  private readonly byName = new Map<string, GetUpMotion>();
  /** By clip, and then by seconds into it. */
  private readonly poses = new WeakMap<Clip, Map<number, BodyFrames>>();

  constructor(
    private readonly controller: Controller,
    private readonly setup: RagdollSetup,
  ) {
    this.layer = new ClipLayer(controller);
  }

  get(name: string): GetUpMotion {
    const machine = (this.controller.program as Partial<GraphProgram>).mainMachine?.node;
    return cached(this.byName, name, () =>
      machine?.destinationByPath.has(name) ? this.ofState(machine, name) : this.ofClip(name),
    );
  }

  private ofClip(name: string): GetUpMotion {
    const { layer, setup } = this;
    const { bank } = this.controller;
    const inPlace = (clip: Clip): Clip => endAtOrigin(setup, clip);
    const request = bank.addRequest({ operation: 'getUp', name, loop: 'none', rootMotion: false, inPlace });
    return {
      name,
      hasRootMotion: false,
      check: (slot) => void bank.require(bank.setOf(slot), request, 'getUp'),
      firstPose: (slot) => this.poseOf(bank.setOf(slot).instance(request), 0),
      play: (slot, wait) => layer.play(slot, request, wait),
      resume: (slot, wait, saved) => layer.play(slot, request, wait, saved),
      progress: (slot) => layer.progress(slot),
    };
  }

  /** The state plays as the graph has it, and the graph's transitions lead on from it. Snapshots hold both. */
  private ofState(machine: MachineNode, name: string): GetUpMotion {
    const { controller } = this;
    const { evaluator, scheduler, clock, bank } = controller;
    const state = stateAt(machine, name);
    const clip = firstClipOf(state);
    return {
      name,
      hasRootMotion: controller.rootMotion?.applies === true,
      check() {},
      firstPose: (slot) => {
        if (!clip) return restPose(this.setup);
        // A scratch state, in which the clip has just started.
        const context = evaluator.loadNew(slot, clock.now);
        clip.reset(context, 0);
        const { seconds } = clip.playhead(context, 0, context.rootPlayback);
        return this.poseOf(bank.setOf(slot).instance(clip.request), seconds);
      },
      play(slot) {
        const fade = SWITCH_SECONDS * Math.abs(controller.timeCommands.speed(controller.idOf(slot)));
        controller.mainMachine('getUp').start(controller.idOf(slot), name, { fade });
      },
      resume() {},
      progress(slot) {
        scheduler.evaluateIfDirty(slot);
        const context = evaluator.load(slot, clock.now);
        if (!`${machine.path(context, 0)}/`.startsWith(`${name}/`)) return undefined;
        const { phase, remaining, loops } = state.playhead(context, 0, context.rootPlayback);
        return !loops && remaining <= TIME_EPSILON ? undefined : { phase, isEnding: false, remaining };
      },
    };
  }

  private poseOf({ sampledClip }: ClipInstance, seconds: number): BodyFrames {
    if (!sampledClip) return restPose(this.setup);
    const poses = cached(this.poses, sampledClip, () => new Map<number, BodyFrames>());
    return cached(poses, seconds, () => clipPose(this.setup, sampledClip, seconds));
  }
}

function stateAt(machine: MachineNode, path: string): Node {
  const [name, ...inner] = path.split('/');
  const index = machine.chart.names.indexOf(name);
  return inner.length > 0
    ? stateAt(machine.nested[index] as MachineNode, inner.join('/'))
    : machine.inputs[index];
}

function firstClipOf(node: Node): ClipNode | undefined {
  return node instanceof ClipNode ? node : node.inputs.map(firstClipOf).find(Boolean);
}
