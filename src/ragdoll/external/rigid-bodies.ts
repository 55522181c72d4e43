// In: a character. Out: its bodies as they are now, in the terms that a physics engine takes.
import { quatd, vec3d } from '../../common/math/index.js';
import type { Numbers } from '../../common/math/numbers.js';
import type { Vector3Like, Vector4Like } from '../../common/vectors.js';
import type { Attachments } from '../../crowd/attachments.js';
import type { Dolls } from '../dolls.js';
import { centerOf } from '../model-data.js';
import { LOOK_AHEAD_SECONDS } from '../start-motion.js';
import {
  animatedBodies,
  centersOf,
  characterTransform,
  poseBodies,
  poseOfMatrix,
  type BodyPose,
} from './body-poses.js';
import { checkMatrices } from './transform-input.js';

/**
 * One of a character's bodies, at the character's scale. Its own space has the origin at its centre of mass, and the axes
 * of the model in the rest pose.
 */
export interface RigidBodyData {
  /** The name of the joint that it moves. */
  readonly name: string;
  /** World space, like the three below. */
  readonly position: Vector3Like;
  readonly rotation: Vector4Like;
  readonly velocity: Vector3Like;
  /** Radians per second. */
  readonly angularVelocity: Vector3Like;
  /** Kilograms. */
  readonly mass: number;
  /**
   * Its moment of inertia about every axis. A thin capsule's own is so small about its length that joints cannot hold it
   * within their limits.
   */
  readonly inertia: number;
  readonly capsule: RigidCapsuleData;
  /** Undefined for the first body. */
  readonly joint: RigidJointData | undefined;
}

/** A capsule along Y, about the body's origin. */
export interface RigidCapsuleData {
  readonly radius: number;
  /** From the middle to the centre of a cap. */
  readonly halfHeight: number;
  /** In the body's space. */
  readonly rotation: Vector4Like;
}

/** What ties a body to its parent. The two frames coincide in the middle of the joint's range. */
export interface RigidJointData {
  /** An index among the bodies, lower than this body's own. */
  readonly parent: number;
  /** In the parent's space. */
  readonly parentAnchor: Vector3Like;
  readonly parentFrame: Vector4Like;
  /** In the body's space. */
  readonly anchor: Vector3Like;
  readonly frame: Vector4Like;
  /** Radians to either side, about the frames' X, Y and Z. X is the twist. A hinge rotates about X, and has 0 for the others. */
  readonly limits: readonly [x: number, y: number, z: number];
}

interface BodyMotion {
  readonly velocity: Numbers;
  readonly angularVelocity: Numbers;
}

const toVector = ([x, y, z]: Iterable<number>): Vector3Like => ({ x, y, z });
const toQuaternion = ([x, y, z, w]: Iterable<number>): Vector4Like => ({ x, y, z, w });

/** @param matrices Of all its joints, in world space. They take the place of the CPU's pose, but not of its velocities. */
export function describeRigidBodies(
  dolls: Dolls,
  slot: number,
  matrices?: ArrayLike<number>,
): RigidBodyData[] {
  const { setup } = dolls;
  const { bodies } = setup.model;
  const { masses } = setup.physics;
  const given =
    matrices === undefined
      ? undefined
      : checkMatrices('rigidBodies', matrices, setup.rig.skeleton.names.length);
  const { scale } = characterTransform(dolls, slot);
  const overrides = dolls.written.overridesOf(slot);
  const own = poseBodies(setup, animatedBodies(dolls, slot), overrides);
  const later = dolls.get(slot)?.isDown
    ? own
    : poseBodies(setup, animatedBodies(dolls, slot, LOOK_AHEAD_SECONDS), overrides);
  const motions = motionsBetween(dolls, own, later, scale);
  const characterVelocity = velocityOf(dolls.crowd.attachments, slot);
  const poses = given ? bodies.map(({ joint }) => poseOfMatrix(setup, joint, given[joint])) : own;
  const centers = centersOf(setup, poses, scale);
  const inSpaceOf = (body: number, point: Numbers): Vector3Like =>
    toVector(
      vec3d.transformQuat(vec3d.subtract(point, centers[body]), quatd.conjugate(poses[body].rotation)),
    );

  return bodies.map((body, index) => {
    const { name, mass, parent, limit } = body;
    const { pivot, rotation } = poses[index];
    const halfAxis = vec3d.subtract([...body.end], centerOf(body));
    const halfHeight = vec3d.length(halfAxis);
    const axis = halfHeight > 0 ? vec3d.scale(halfAxis, 1 / halfHeight) : [0, 1, 0];
    return {
      name,
      position: toVector(centers[index]),
      rotation: toQuaternion(rotation),
      velocity: toVector(vec3d.add(characterVelocity, motions[index].velocity)),
      angularVelocity: toVector(motions[index].angularVelocity),
      mass,
      inertia: masses.bodies[index].inertia * masses.mass * (masses.size * scale) ** 2,
      capsule: {
        radius: body.radius * scale,
        halfHeight: halfHeight * scale,
        rotation: toQuaternion(quatd.rotationTo([0, 1, 0], axis)),
      },
      joint: limit && {
        parent,
        // From the present pose, since a collarbone or a spine between the two may be bent.
        parentAnchor: inSpaceOf(parent, pivot),
        parentFrame: toQuaternion(limit.parentFrame),
        anchor: inSpaceOf(index, pivot),
        frame: toQuaternion(limit.bodyFrame),
        limits: [limit.twist, ...limit.swing],
      },
    };
  });
}

/** As in the capture kernel: a faster rotation is a jump, such as the seam of a clip. Radians per second. */
const MAX_ANGULAR_SPEED = 60;
/** In the character's sizes per second. */
const MAX_JOINT_SPEED = 10;

function motionsBetween({ setup }: Dolls, from: BodyPose[], to: BodyPose[], scale: number): BodyMotion[] {
  const [centersFrom, centersTo] = [from, to].map((poses) => centersOf(setup, poses, scale));
  const maxSpeed = MAX_JOINT_SPEED * setup.rig.radius * scale;
  const rate = (change: Numbers, max: number): Numbers =>
    vec3d.scale(change, vec3d.length(change) < max * LOOK_AHEAD_SECONDS ? 1 / LOOK_AHEAD_SECONDS : 0);
  return from.map(({ rotation }, body) => {
    const turn = quatd.multiply(to[body].rotation, quatd.conjugate(rotation));
    return {
      velocity: rate(vec3d.subtract(centersTo[body], centersFrom[body]), maxSpeed),
      // A small rotation's vector part is half its angle.
      angularVelocity: rate(vec3d.scale(turn, turn[3] < 0 ? -2 : 2), MAX_ANGULAR_SPEED),
    };
  });
}

/** World space: from `setMotion`, a simulation or root motion, of the character or of its root ancestor. */
function velocityOf(crowd: Attachments, slot: number): Numbers {
  const socket = crowd.socketOf(slot);
  if (socket) return velocityOf(socket.parent, socket.slot);
  const { transformCommands, rootMotion, clock } = crowd.controller;
  const velocity = transformCommands.read('velocity', crowd.controller.idOf(slot), []) as number[];
  if (!rootMotion || transformCommands.otherOwner?.owns(slot)) return velocity;
  const now = rootMotion.transformAt(slot, clock.now)?.slice();
  const later = rootMotion.transformAt(slot, clock.now + LOOK_AHEAD_SECONDS);
  return now && later
    ? vec3d.addScaled(velocity, vec3d.subtract(later, now), 1 / LOOK_AHEAD_SECONDS)
    : velocity;
}
