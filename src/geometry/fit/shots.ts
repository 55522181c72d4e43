// In: a character. Out: the poses, directions and outfits in which its levels are compared with its full meshes.
import { mat4d, quatd } from '../../common/math/index.js';
import type { Character, Clip, Skeleton } from '../../index.js';
import { unwornParts } from '../outfits.js';
import { modelMatrices, restMatrices } from '../rest-positions.js';

export interface Shot {
  /** Per joint, three rows of four: from model space at rest to view space, in which +Z is toward the eye. */
  readonly matrices: Float32Array;
  /** The names of the parts that are not drawn. */
  readonly unworn: ReadonlySet<string>;
}

/** A crowd is seen from about eye level to well above. In radians. */
const ELEVATIONS = { lowest: -0.1, range: 1.3 } as const;
/** A character without clips has each joint turned by up to this, in radians. */
const MAX_BEND = 0.4;

/** Spreads the whole numbers evenly from 0 to 1, in an order that is unrelated for different primes. */
const spread = (index: number, prime: number): number => ((index + 1) * Math.sqrt(prime)) % 1;

export function createShot(character: Character, index: number): Shot {
  const { skeleton, clips } = character;
  const name = clips.names[Math.floor(spread(index, 3) * clips.size)];
  const rotations = clips.size > 0 ? keyRotations(clips.get(name), spread(index, 7)) : bent(skeleton, index);
  const elevation = ELEVATIONS.lowest + ELEVATIONS.range * spread(index, 2) ** 1.5;
  const yaw = quatd.fromAxisAngle([0, 1, 0], index * Math.PI * (3 - Math.sqrt(5)));
  const view = mat4d.fromQuat(quatd.multiply(quatd.fromAxisAngle([1, 0, 0], elevation), yaw));

  const rest = restMatrices(skeleton);
  const matrices = new Float32Array(rest.length * 12);
  const toView: Float64Array[] = [];
  modelMatrices(skeleton, rotations).forEach((posed, joint) => {
    // A joint with a scale of 0 at rest moves with its parent.
    toView[joint] =
      mat4d.determinant(rest[joint]) === 0
        ? (toView[skeleton.parents[joint]] ?? view)
        : mat4d.multiply(view, mat4d.multiply(posed, mat4d.inverse(rest[joint]), posed), posed);
    for (let at = 0; at < 12; at++) matrices[joint * 12 + at] = toView[joint][(at & 3) * 4 + (at >> 2)];
  });
  return { matrices, unworn: unwornParts(character, (choice) => spread(index * (choice + 1) + choice, 11)) };
}

/** Roughly: every track counts as linear. `phase` is a share of the clip's duration. */
function keyRotations({ skeleton, tracks, duration }: Clip, phase: number): Float32Array {
  const rotations = skeleton.rest.rotations.slice();
  for (const { path, target, times, values, interpolation } of tracks) {
    if (path !== 'rotation') continue;
    let key = 0;
    while (times[key + 1] <= phase * duration) key++;
    const [from, to] = [key, Math.min(key + 1, times.length - 1)].map((each) => {
      const at = (interpolation === 'cubic' ? each * 3 + 1 : each) * 4;
      return quatd.normalize(values.subarray(at, at + 4));
    });
    const share = Math.max((phase * duration - times[key]) / (times[key + 1] - times[key]), 0) || 0;
    rotations.set(quatd.slerp(from, to, share), target * 4);
  }
  return rotations;
}

function bent({ rest, parents }: Skeleton, index: number): Float32Array {
  const rotations = rest.rotations.slice();
  parents.forEach((parent, joint) => {
    if (parent < 0) return;
    const halfAngles = [13, 17, 19].map(
      (prime) => (spread(index * 997 + joint ** 2, prime) - 0.5) * MAX_BEND,
    );
    const rotation = rotations.subarray(joint * 4, joint * 4 + 4);
    quatd.multiply(rotation, quatd.normalize([...halfAngles, 1]), rotation);
  });
  return rotations;
}
