// Helpers for tests that compare a character that is hit with a twin that is not.
import { Matrix4, Quaternion, Vector3 } from 'three';
import { farthestApart, ragdollCrowd, STEP } from './falling.js';
import { excessesOf } from './fit-measures.js';
import { matricesOf } from './fixtures.js';

export const bone = (name) => `humanoid:${name}`;

/** Two characters in the same place, with the same clip. */
export async function twins(gpu, { clip = 'walk', spawn = {}, options = {}, more = {} } = {}) {
  const crowd = await ragdollCrowd(gpu, options, more);
  const ids = crowd.spawnMany(2, spawn);
  crowd.play(ids, clip);
  gpu.engine.update(0.2);
  return { crowd, ragdolls: crowd.ragdoll(), ids, id: ids[0] };
}

class Pose {
  constructor(crowd, numbers) {
    this.crowd = crowd;
    this.matrices = Array.from({ length: numbers.length / 16 }, (_, i) =>
      new Matrix4().fromArray(numbers, i * 16),
    );
    this.points = this.matrices.map((matrix) => new Vector3().setFromMatrixPosition(matrix));
  }

  matrix(name) {
    return this.matrices[this.crowd.character.skeleton.joint(bone(name))];
  }

  at(name) {
    return new Vector3().setFromMatrixPosition(this.matrix(name));
  }

  rotation(name) {
    return new Quaternion().setFromRotationMatrix(new Matrix4().extractRotation(this.matrix(name)));
  }

  /** Radians by which the joint that is farthest outside its limits is so. */
  get excess() {
    const { skeleton } = this.crowd.character;
    const { bodies } = this.crowd.ragdoll();
    const rest = matricesOf(skeleton, skeleton.rest);
    const moves = bodies.map(({ joint }) =>
      this.matrices[joint].clone().multiply(rest[joint].clone().invert()),
    );
    return Math.max(...excessesOf(bodies, moves).flatMap(({ swing, twist }) => [swing, twist]));
  }
}

/** The poses of the first character, `hit`, and of the last, `twin`, and how far each joint is from the twin's. */
export async function look({ crowd, ids }, space = 'world') {
  const numbers = await crowd.readJoints(ids, { space });
  const size = numbers.length / ids.length;
  const poses = Array.from(ids, (_, i) => new Pose(crowd, numbers.subarray(i * size, (i + 1) * size)));
  const [hit, twin] = [poses[0], poses.at(-1)];
  return {
    hit,
    twin,
    poses,
    offsets: hit.points.map((point, i) => point.clone().sub(twin.points[i])),
    apart: farthestApart(hit.points, twin.points),
    offsetOf: (name) => hit.at(name).sub(twin.at(name)),
  };
}

/** A `look` after each update. `before` gets the frame's number. */
export function film(pair, seconds, { dt = STEP, before = () => {}, space } = {}) {
  const frames = [];
  for (let frame = 0; frame < Math.round(seconds / dt); frame++) {
    before(frame);
    pair.crowd.engine.update(dt);
    frames.push(look(pair, space));
  }
  return Promise.all(frames);
}

export const peakOf = (frames, measure = ({ apart }) => apart) => Math.max(...frames.map(measure));

/** For each frame but the first: the most that any joint's offset from the twin has changed. */
export const stepsOf = (frames) =>
  frames.slice(1).map(({ offsets }, i) => farthestApart(offsets, frames[i].offsets));
