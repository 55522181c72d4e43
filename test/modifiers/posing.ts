// Helpers for tests that pose a crowd and measure the result with three.js's maths.
import { createCharacter, createSkeleton } from 'phalanx-gpu';
import { Matrix4, Quaternion, Vector3 } from 'three';

export const vector = (xyz) => new Vector3(...xyz);
export const turn = (axis, angle) => new Quaternion().setFromAxisAngle(vector(axis).normalize(), angle);

export function randomDirection(random) {
  const height = random() * 2 - 1;
  return new Vector3().setFromCylindricalCoords(
    Math.sqrt(1 - height * height),
    random() * 2 * Math.PI,
    height,
  );
}

/** Joints j0, j1, ..., each the child of the last. An entry is a translation, or a joint's fields. */
export function chainOf(entries, more = []) {
  const joints = entries.map((entry, index) => ({
    name: `j${index}`,
    parent: index - 1,
    ...(Array.isArray(entry) ? { translation: entry } : entry),
  }));
  return createCharacter({ skeleton: createSkeleton({ joints: [...joints, ...more] }) });
}

/** `bones` bones of length 1 along +Y. */
export const straightChain = (bones) =>
  chainOf(Array.from({ length: bones + 1 }, (_, index) => [0, Math.min(index, 1), 0]));

class Posed {
  constructor(skeleton, numbers) {
    Object.assign(this, { skeleton, numbers });
  }
  matrix(joint) {
    const index = typeof joint === 'string' ? this.skeleton.joint(joint) : joint;
    return index < 0 ? new Matrix4() : new Matrix4().fromArray(this.numbers, index * 16);
  }
  local(name) {
    return this.matrix(this.skeleton.parents[this.skeleton.joint(name)]).invert().multiply(this.matrix(name));
  }
  at(joint) {
    return new Vector3().setFromMatrixPosition(this.matrix(joint));
  }
  line(from, to) {
    return this.at(to).sub(this.at(from));
  }
  axis(joint, xyz) {
    return vector(xyz).transformDirection(this.matrix(joint));
  }
  rotation(joint) {
    return parts(this.matrix(joint)).rotation;
  }
}

export function parts(matrix) {
  const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
  matrix.decompose(position, rotation, scale);
  return { position, rotation: rotation.normalize(), scale };
}

/** Updates, and reads back one `Posed` for one id, or a list for a list. */
export async function pose(crowd, ids, dt = 0, options = {}) {
  crowd.engine.update(dt);
  return read(crowd, ids, options);
}

export async function read(crowd, ids, options = {}) {
  const { skeleton } = crowd.character;
  const numbers = await crowd.readJoints(ids, options);
  const size = skeleton.jointCount * 16;
  if (typeof ids === 'number') return new Posed(skeleton, numbers);
  return Array.from(
    ids,
    (_, index) => new Posed(skeleton, numbers.subarray(index * size, (index + 1) * size)),
  );
}

/** The most that any joint's local translation or scale differs between two poses, as a share of its size. */
export function stretchBetween(a, b, names = a.skeleton.names) {
  return Math.max(
    ...names.flatMap((name) => {
      const [before, after] = [parts(a.local(name)), parts(b.local(name))];
      return [
        before.position.distanceTo(after.position) / Math.max(before.position.length(), 1),
        before.scale.distanceTo(after.scale) / before.scale.length(),
      ];
    }),
  );
}

export const flat = (vectors) => vectors.flatMap((value) => value.toArray());
export const isFinitePose = (posed) => posed.numbers.every(Number.isFinite);

/** Root scales that no modifier may notice. */
export const AWKWARD_SCALES = [[1, 1, 1], [100, 100, 100], [-0.01, 0.01, 0.01]]; // prettier-ignore

/** A crowd with one modifier: its `ids`, the first as `id`, its `handle`, and the pose `before` any input. */
export async function crowdWith(gpu, character, modifier, count = 1, transform = {}) {
  const crowd = await gpu.crowd({ character, modifiers: [modifier] });
  const ids = crowd.spawnMany(count, transform);
  return { crowd, ids, id: ids[0], handle: crowd.modifier(modifier.name), before: await pose(crowd, ids[0]) };
}

export const worst = (values) => values.reduce((most, value) => Math.max(most, value), 0);
