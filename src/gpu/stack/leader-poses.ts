import type { Leaders } from '../../modifiers/stack/define-modifier.js';
import type { CrowdGpu } from '../crowd-gpu.js';
import type { Commands } from '../passes/commands.js';
import type { Pass } from '../passes/pass.js';
import { ReadbackPose } from '../readback/readback-pose.js';

/** The pass that poses the characters of another crowd that a modifier reads, whether or not they are visible. */
export class LeaderPoses implements Pass {
  readonly name = 'leader poses';
  private pose: ReadbackPose | undefined;
  private slots: ArrayLike<number> = [];
  private isCurrent = false;

  constructor(
    private readonly followers: CrowdGpu,
    private readonly leaders: Leaders,
  ) {}

  get after(): readonly Pass[] {
    return this.pose?.inputPasses ?? [];
  }

  /** The leaders' records, in the order of their list. Undefined while nobody leads. */
  get palette(): GPUBuffer | undefined {
    return this.hasLeaders ? this.pose?.records.buffer : undefined;
  }

  /** Call in each upload: finds out who leads now. */
  update(): void {
    const gpu = this.leaders.crowd.poser.gpu;
    if (gpu !== this.pose?.gpu) {
      this.destroy();
      if (gpu?.context.device === this.followers.context.device) this.pose = new ReadbackPose(gpu);
    }
    this.slots = this.pose ? this.leaders.updateSlots() : [];
    this.isCurrent = false;
  }

  encode(commands: Commands): void {
    const { pose, followers } = this;
    if (this.isCurrent || !pose || !this.hasLeaders) return;
    const isPosed = followers.attempt(commands, this.name, () => pose.encode(commands, this.slots));
    // The leaders may belong to another engine on the same device.
    if (pose.gpu.context !== followers.context) pose.gpu.context.uniforms.upload();
    commands.afterSubmit.push(() => (this.isCurrent = isPosed && !commands.isSubmittedByUser));
  }

  destroy(): void {
    this.pose?.destroy();
    this.pose = undefined;
  }

  private get hasLeaders(): boolean {
    return this.slots.length > 0 && this.pose?.gpu.isUploaded === true;
  }
}
