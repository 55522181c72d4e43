import type { Track } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { quatd, vec3d } from '../common/math/index.js';
import type { Follower } from './followers.js';
import { Footing, lowestClearance } from './footing.js';
import type { Placement, RetargetPlan, RotationSource } from './plan.js';
import { Posture, withAncestors, type Rotation, type Vector } from './posture.js';
import { ramp } from './ramp.js';
import type { Legs } from './rig.js';
import { levelSole } from './sole.js';

export type Property = Pick<Track, 'path' | 'target'>;

/** Carries out a plan on the CPU, one pose at a time. Set the local values of `source`, then call `solve`. */
export class PoseSolver {
  readonly source: Posture;
  readonly target: Posture;
  /** The source joints that the result depends on, parents first. */
  readonly sourceJoints: readonly number[];
  /** The target's local values that `solve` writes. */
  readonly outputs: readonly Property[];
  /** By target joint: the model-space rotation of each bone. After changing any, call `arrange`. */
  readonly wanted: (Rotation | undefined)[];
  private readonly followers: (Follower | undefined)[];
  /** The body's joint and all that move with it, in the plan's order. */
  private readonly carried: number[];
  /** The same for each sole's joint. */
  private readonly soleJoints: number[][];
  private readonly footing: Footing | undefined;
  private readonly rootPosition = vec3d.create();
  private readonly bodyPosition = vec3d.create();
  private readonly vectors = [vec3d.create(), vec3d.create()];
  private readonly rotation = quatd.create();

  constructor(
    readonly plan: RetargetPlan,
    source: Skeleton,
    target: Skeleton,
  ) {
    this.source = new Posture(source);
    this.target = new Posture(target);
    const { bones, followers, root, body, legs } = plan;
    const read = bones.flatMap(({ source, blend, aim }) => [source.joint, blend?.joint ?? -1, aim?.to ?? -1]);
    this.sourceJoints = withAncestors(source, [...read, ...(legs?.source.joints.flat() ?? [])]);
    this.wanted = target.names.map(() => undefined);
    this.followers = target.names.map(() => undefined);
    for (const bone of bones) this.wanted[bone.target] = quatd.create();
    for (const follower of followers) this.followers[follower.joint] = follower;
    const movedWith = (leader: number): number[] => {
      const moved: number[] = [];
      for (const joint of plan.order) {
        const mover = this.followers[joint]?.carrier ?? target.parents[joint];
        if (joint === leader || moved.includes(mover)) moved.push(joint);
      }
      return moved;
    };
    this.carried = movedWith(body.joint);
    this.soleJoints = legs?.target.soles?.map(({ joint }) => movedWith(joint)) ?? [];
    this.footing = legs && new Footing(this.source, legs.source, this.target, legs.target);
    this.outputs = target.names.flatMap((_, joint): Property[] => [
      ...(this.followers[joint] || joint === root?.joint || joint === body.joint
        ? [{ path: 'translation', target: joint } as const]
        : []),
      ...(this.followers[joint] || this.wanted[joint] ? [{ path: 'rotation', target: joint } as const] : []),
    ]);
  }

  solve(): void {
    const { plan, source, target, bodyPosition } = this;
    for (const joint of this.sourceJoints) source.update(joint);
    this.turnBones();
    if (plan.root) this.place(plan.root, this.rootPosition);
    this.place(plan.body, bodyPosition);
    this.arrange();

    // The body's joint now lies where its anchors should.
    const shift = target.middle(plan.body.targetAnchors, this.vectors[1]);
    vec3d.subtract(bodyPosition, shift, shift);
    if (plan.legs) vec3d.addScaled(shift, plan.legs.target.up, this.liftOntoGround(plan.legs, shift), shift);
    this.shiftBody(shift);
    this.levelSoles();
  }

  /** Turns soles that reach too low towards flat. The target's pose must be current. */
  levelSoles(): void {
    const { legs } = this.plan;
    if (!legs?.target.soles) return;
    const weight = this.uprightness(legs.source);
    legs.target.soles.forEach((sole, side) => {
      if (levelSole(sole, this.wanted[sole.joint]!, legs.target.up, this.footing!.mostDip(side), weight))
        this.arrange(this.soleJoints[side]);
    });
  }

  /** Moves the body and all that it carries, in model space. */
  shiftBody(shift: Vector): void {
    const { plan, target } = this;
    vec3d.add(this.bodyPosition, shift, this.bodyPosition);
    for (const joint of this.carried) {
      const position = vec3d.add(target.positions[joint], shift, target.positions[joint]);
      if (joint === plan.body.joint || this.followers[joint]) target.moveTo(joint, position);
    }
  }

  /** Derives the target's pose from the bones' rotations and the root's and body's positions. */
  arrange(joints = this.plan.order): void {
    const { plan, target } = this;
    for (const joint of joints) {
      let rotation = this.wanted[joint];
      const follower = this.followers[joint];
      if (follower) {
        const { carrier } = follower;
        const offset = vec3d.transformQuat(follower.offset, target.rotations[carrier], this.vectors[0]);
        target.moveTo(joint, vec3d.add(target.positions[carrier], offset, offset));
        rotation ??= quatd.multiply(target.rotations[carrier], follower.rotation, this.rotation);
      } else if (joint === plan.body.joint) target.moveTo(joint, this.bodyPosition);
      else if (joint === plan.root?.joint) target.moveTo(joint, this.rootPosition);
      if (rotation) target.turnTo(joint, rotation);
      target.update(joint);
    }
  }

  private turnBones(): void {
    const { plan, source, rotation: spare } = this;
    const [from, to] = this.vectors;
    for (const { target, source: first, blend, aim } of plan.bones) {
      const rotation = this.corrected(first, this.wanted[target]!);
      if (blend) quatd.slerp(rotation, this.corrected(blend, spare), blend.weight, rotation);
      if (aim) {
        vec3d.transformQuat(source.direction(aim.from, aim.to, to), plan.pre, to);
        quatd.multiply(
          quatd.rotationTo(vec3d.transformQuat(aim.axis, rotation, from), to, spare),
          rotation,
          rotation,
        );
      }
    }
  }

  private corrected({ joint, post }: RotationSource, out: Rotation): Rotation {
    quatd.multiply(this.plan.pre, this.source.rotations[joint], out);
    return quatd.normalize(quatd.multiply(out, post, out), out);
  }

  private place({ sourceAnchors, sourceOrigin, targetOrigin }: Placement, out: Vector): void {
    vec3d.subtract(this.source.middle(sourceAnchors, out), sourceOrigin, out);
    vec3d.addScaled(targetOrigin, vec3d.transformQuat(out, this.plan.pre, out), this.plan.scale, out);
  }

  /** The height of the source's hips over its standing ankles, in leg lengths. */
  private hipHeight(from: Legs): number {
    const hips = this.source.middle(this.plan.body.sourceAnchors, this.vectors[0]);
    return (vec3d.dot(hips, from.up) - from.levels.ankle) / from.length;
  }

  /** 1 while the source is over its feet, and 0 when it lies down. */
  private uprightness(from: Legs): number {
    return ramp(this.hipHeight(from) - lowestClearance(this.source, from) / from.length, 0.1, 0.45);
  }

  /**
   * Legs that point the same way end at different heights if thigh, shin or foot differ in proportion.
   * This is the rise, on top of `shift`, that makes it up. It fades out in the air, where the body's own arc
   * matters more, and when lying down, where the body's thickness does.
   */
  private liftOntoGround(
    { source: from, target: to }: { source: Legs; target: Legs },
    shift: Vector,
  ): number {
    const onFeet = this.footing!.lift() - vec3d.dot(shift, to.up);
    const onBack =
      to.levels.lying - to.levels.ankle - this.plan.scale * (from.levels.lying - from.levels.ankle);
    const standing =
      ramp(lowestClearance(this.source, from) / from.length, 0.5, 0.1) * this.uprightness(from);
    return standing * onFeet + (1 - standing) * ramp(this.hipHeight(from), 0.45, 0.1) * onBack;
  }
}
