// The palette has an entry for each distinct inverse bind of a joint, and every visible character pays for all of them.
// A garment's inverse binds often differ from the body's only by rounding, or by the space that its vertices are in.
import { cached } from '../../common/cached.js';
import { mat4d, vec3d } from '../../common/math/index.js';
import type { Mesh, Skin } from '../mesh.js';
import { matrixAt } from '../pose.js';
import { areNear, decompose, isSimilarity, meanScale, product, ROUNDING } from './transforms.js';

/** A joint of a skin, with the matrix from the mesh's space to the joint's. */
export interface Bind {
  readonly joint: number;
  readonly inverseBind: Float64Array;
}

/** How many of a skin's joints each propose a space for its vertices. */
const MAX_CANDIDATES = 16;

/** The inverse binds that a character has so far. */
export class SharedBinds {
  private readonly byJoint = new Map<number, Float32Array[]>();

  add({ joints, inverseBinds }: Skin): void {
    joints.forEach((joint, entry) => {
      const inverseBind = matrixAt(inverseBinds, entry);
      const known = cached(this.byJoint, joint, () => []);
      if (!known.some((other) => areNear(other, inverseBind, 0, 0))) known.push(inverseBind);
    });
  }

  /** The mesh with a skin of these binds. Its vertices move to the space in which most of the binds are known ones. */
  share(mesh: Mesh, binds: readonly Bind[]): Mesh {
    const reach = mesh.positions.reduce((max, value) => Math.max(max, Math.abs(value)), 0);
    const findKnown = ({ joint, inverseBind }: Bind, move: Float64Array): Float32Array | undefined => {
      const distance = ROUNDING * reach * Math.abs(meanScale(inverseBind));
      return this.byJoint.get(joint)?.find((known) => areNear(inverseBind, product(known, move), distance));
    };
    const stay = mat4d.identity();
    const moves = binds
      .flatMap(({ joint, inverseBind }) =>
        (this.byJoint.get(joint) ?? [])
          .slice(0, 1)
          .map((known) => product(mat4d.inverse(known), inverseBind)),
      )
      .filter((move) => isSimilarity(move) && meanScale(move) > 0);
    const stride = Math.ceil(moves.length / MAX_CANDIDATES);
    const candidates = [stay, ...moves.filter((_, index) => index % stride === 0)];
    const scores = candidates.map((move) => binds.filter((bind) => findKnown(bind, move)).length);
    const move = candidates[scores.indexOf(Math.max(...scores))];

    const back = mat4d.inverse(move);
    const skin = {
      joints: Uint32Array.from(binds, ({ joint }) => joint),
      inverseBinds: new Float32Array(binds.length * 16),
    };
    binds.forEach((bind, entry) =>
      skin.inverseBinds.set(findKnown(bind, move) ?? product(bind.inverseBind, back), entry * 16),
    );
    this.add(skin);
    return { ...(move === stay ? mesh : moveVertices(mesh, move)), skin };
  }
}

/** @param move Scales evenly, and does not mirror. */
function moveVertices(mesh: Mesh, move: Float64Array): Mesh {
  const linear = move.slice().fill(0, 12, 15);
  const rotation = mat4d.fromQuat(decompose(move).rotation);
  return {
    ...mesh,
    positions: transformAll(mesh.positions, move),
    normals: mesh.normals && transformAll(mesh.normals, rotation),
    morphTargets: mesh.morphTargets.map(({ morph, positions, normals }) => ({
      morph,
      positions: transformAll(positions, linear),
      normals: normals && transformAll(normals, rotation),
    })),
  };
}

function transformAll(points: Float32Array, matrix: Float64Array): Float32Array {
  const out = new Float32Array(points.length);
  const point = vec3d.create();
  for (let at = 0; at < points.length; at += 3) {
    vec3d.set(points[at], points[at + 1], points[at + 2], point);
    out.set(vec3d.transformMat4(point, matrix, point), at);
  }
  return out;
}
