import type { Track } from '../assets/clip.js';
import type { Skeleton } from '../assets/skeleton.js';
import { quatd, vec3d } from '../common/math/index.js';
import type { ParentConstraint } from './parent-constraints.js';
import { Footing, lowestClearance } from './footing.js';
import { GroundContact } from './ground-contact.js';
import type { PositionMapping, RetargetPlan, RotationSource } from './plan.js';
import { Posture, withAncestors, type Rotation, type Vector } from './posture.js';
import { smoothstep } from './smoothstep.js';
import type { Legs, Sole } from './rig.js';
import { levelSole } from './sole.js';

export type Property = Pick<Track, 'path' | 'target'>;

/** Applies a retarget plan on the CPU, one pose at a time. Set the local values of `source`, then call `solve`. */
export class PoseSolver {
  readonly source: Posture;
  readonly target: Posture;
  /** The source joints that the result depends on, parents first. */
  readonly sourceJoints: readonly number[];
  /** The target's local values that `solve` writes. */
  readonly outputs: readonly Property[];
  /** By target joint: the model-space rotation of each bone. After changing any, call `updateTarget`. */
  readonly boneRotations: (Rotation | undefined)[];
  /** For humanoids. */
  readonly contact: GroundContact | undefined;
  /** For humanoids, in the pose last solved: how far under the ground the target may reach. */
  allowedDepth = 0;
  /** 1 while the source is over its feet, and 0 when it lies down. */
  private uprightness = 1;
  private readonly constraints: (ParentConstraint | undefined)[];
  /** The body's joint and all that move with it, in the plan's order. */
  private readonly bodyJoints: number[];
  /** For each sole, and each heel: its joint and all that move with it. */
  private readonly soleJoints: number[][];
  private readonly heelJoints: number[][];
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
    const { bones, constraints: followers, root, body, legs } = plan;
    const read = bones.flatMap(({ source, blend, aim }) => [source.joint, blend?.joint ?? -1, aim?.to ?? -1]);
    this.sourceJoints = withAncestors(source, [...read, ...(legs?.source.joints.flat() ?? [])]);
    this.boneRotations = target.names.map(() => undefined);
    this.constraints = target.names.map(() => undefined);
    for (const bone of bones) this.boneRotations[bone.target] = quatd.create();
    for (const constraint of followers) this.constraints[constraint.joint] = constraint;
    const movedWith = (leader: number): number[] => {
      const moved: number[] = [];
      for (const joint of plan.order) {
        const mover = this.constraints[joint]?.parent ?? target.parents[joint];
        if (joint === leader || moved.includes(mover)) moved.push(joint);
      }
      return moved;
    };
    this.bodyJoints = movedWith(body.joint);
    this.soleJoints = legs?.target.soles?.map(({ joint }) => movedWith(joint)) ?? [];
    this.heelJoints = legs?.target.heels?.map(({ joint }) => movedWith(joint)) ?? [];
    this.contact = legs && new GroundContact(this.source, legs.source, this.target, legs.target);
    this.footing = legs && new Footing(this.source, legs.source, this.target, legs.target);
    this.outputs = target.names.flatMap((_, joint): Property[] => [
      ...(this.constraints[joint] || joint === root?.joint || joint === body.joint
        ? [{ path: 'translation', target: joint } as const]
        : []),
      ...(this.constraints[joint] || this.boneRotations[joint]
        ? [{ path: 'rotation', target: joint } as const]
        : []),
    ]);
  }

  solve(): void {
    const { plan, source, target, bodyPosition } = this;
    for (const joint of this.sourceJoints) source.update(joint);
    if (plan.legs) this.readFooting(plan.legs.source);
    this.rotateBones();
    if (plan.root) this.mapPosition(plan.root, this.rootPosition);
    this.mapPosition(plan.body, bodyPosition);
    this.updateTarget();

    // The body's joint now lies where its anchors should.
    const shift = target.middle(plan.body.targetAnchors, this.vectors[1]);
    vec3d.subtract(bodyPosition, shift, shift);
    if (plan.legs) vec3d.addScaled(shift, plan.legs.target.up, this.liftOntoGround(plan.legs, shift), shift);
    this.shiftBody(shift);
    if (plan.legs) this.levelSoles();
  }

  /** The plan's last step, which follows `solve` unless the feet are pinned. */
  liftOutOfGround(): void {
    const lift = this.contact?.lift(this.allowedDepth, this.uprightness) ?? 0;
    if (lift > 0) this.shiftBody(vec3d.scale(this.plan.legs!.target.up, lift, this.vectors[1]));
  }

  /**
   * For humanoids: rotates heels and soles that reach too low towards flat. The target's pose must be current.
   * @param heelWeights Left, then right: from 0, to leave a heel alone, to 1.
   */
  levelSoles(heelWeights?: readonly number[]): void {
    const { heels, soles, up } = this.plan.legs!.target;
    const level = (sole: Sole, maxDip: number, weight: number, moved: number[]): void => {
      if (levelSole(sole, this.boneRotations[sole.joint]!, up, maxDip, weight * this.uprightness))
        this.updateTarget(moved);
    };
    heels?.forEach((heel, side) =>
      level(
        heel,
        this.footing!.maxHeelDip(side, this.allowedDepth),
        heelWeights?.[side] ?? 1,
        this.heelJoints[side],
      ),
    );
    soles?.forEach((sole, side) => level(sole, this.footing!.maxDip(side), 1, this.soleJoints[side]));
  }

  /** Moves the body and all that moves with it, in model space. */
  shiftBody(shift: Vector): void {
    const { plan, target } = this;
    vec3d.add(this.bodyPosition, shift, this.bodyPosition);
    for (const joint of this.bodyJoints) {
      const position = vec3d.add(target.positions[joint], shift, target.positions[joint]);
      if (joint === plan.body.joint || this.constraints[joint]) target.setModelPosition(joint, position);
    }
  }

  /** Derives the target's pose from the bones' rotations and the root's and body's positions. */
  updateTarget(joints = this.plan.order): void {
    const { plan, target } = this;
    for (const joint of joints) {
      let rotation = this.boneRotations[joint];
      const constraint = this.constraints[joint];
      if (constraint) {
        const { parent: owner } = constraint;
        const offset = vec3d.transformQuat(constraint.offset, target.rotations[owner], this.vectors[0]);
        target.setModelPosition(joint, vec3d.add(target.positions[owner], offset, offset));
        rotation ??= quatd.multiply(target.rotations[owner], constraint.rotation, this.rotation);
      } else if (joint === plan.body.joint) target.setModelPosition(joint, this.bodyPosition);
      else if (joint === plan.root?.joint) target.setModelPosition(joint, this.rootPosition);
      if (rotation) target.setModelRotation(joint, rotation);
      target.update(joint);
    }
  }

  private rotateBones(): void {
    const { plan, source, rotation: spare } = this;
    const [from, to] = this.vectors;
    for (const { target, source: first, blend, aim } of plan.bones) {
      const rotation = this.corrected(first, this.boneRotations[target]!);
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

  private mapPosition({ sourceAnchors, sourceOrigin, targetOrigin }: PositionMapping, out: Vector): void {
    vec3d.subtract(this.source.middle(sourceAnchors, out), sourceOrigin, out);
    vec3d.addScaled(targetOrigin, vec3d.transformQuat(out, this.plan.pre, out), this.plan.scale, out);
  }

  /** The height of the source's hips over its standing ankles, in leg lengths. */
  private hipHeight(from: Legs): number {
    const hips = this.source.middle(this.plan.body.sourceAnchors, this.vectors[0]);
    return (vec3d.dot(hips, from.up) - from.levels.ankle) / from.length;
  }

  private readFooting(from: Legs): void {
    this.uprightness = smoothstep(
      this.hipHeight(from) - lowestClearance(this.source, from) / from.length,
      0.1,
      0.45,
    );
    this.allowedDepth = this.contact!.allowedDepth(this.uprightness);
  }

  /**
   * Legs that point the same way end at different heights if thigh, shin or foot differ in proportion.
   * This is the rise, on top of `shift`, that makes up the difference. It fades out in the air, where the body's
   * own arc matters more, and when lying down, where the body's thickness matters more.
   */
  private liftOntoGround(
    { source: from, target: to }: { source: Legs; target: Legs },
    shift: Vector,
  ): number {
    const onFeet = this.footing!.lift() - vec3d.dot(shift, to.up);
    const onBack =
      to.levels.lying - to.levels.ankle - this.plan.scale * (from.levels.lying - from.levels.ankle);
    const standing =
      smoothstep(lowestClearance(this.source, from) / from.length, 0.5, 0.1) * this.uprightness;
    return standing * onFeet + (1 - standing) * smoothstep(this.hipHeight(from), 0.45, 0.1) * onBack;
  }
}
