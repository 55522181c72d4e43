// A skinning matrix is model(j) * inverseBind(j), which is
//
//   skinning(parent) * [ bind(parent) * local(j) * inverseBind(j) ]
//
// Where binds only rotate, translate and scale uniformly, the bracket's rotation is the local rotation between two
// constant quaternions. Clip tables store that bind-space rotation. Blending commutes with this change of space.
// If the joint also rests where it was bound, and at that scale, the bracket is only a rotation about that point.
// The pose kernel then needs three numbers of the skeleton per joint, and no inverse bind.
import type { Skeleton } from '../../assets/skeleton.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';

/** A joint's bind pose, in a mesh's space. */
export interface BindFrame {
  readonly rotation: Float64Array;
  /** Negative where it mirrors. */
  readonly scale: number;
  /** Column-major 4x4s. */
  readonly bind: Float64Array;
  readonly inverseBind: Float64Array;
}

/** Relative. Exporters round their matrices about this much. */
const MAX_DISTORTION = 3e-5;
/** Relative. Exporters leave about this much noise in a scale that is meant to be even. */
const EVEN_SCALE_NOISE = 1e-5;
/** A bind this near to rest, as a fraction of the character's size or of its own scale, is snapped to rest. */
const REST_NOISE = 3e-6;
/** A frame's scale is kept between this and its inverse, well within the range of an f32. */
const MIN_SCALE = 1e-9;
/** A joint whose rest scale is below this, relative to its parent's, may be hidden until a clip scales it up. */
const MIN_REST_SCALE = 0.5;

export const NO_BIND: BindFrame = {
  rotation: quatd.identity(),
  scale: 1,
  bind: mat4d.identity(),
  inverseBind: mat4d.identity(),
};

/** Undefined for an inverse bind that shears, scales unevenly, or cannot be undone. */
export function bindFrame(inverseBind: Float32Array): BindFrame | undefined {
  const exact = mat4d.inverse(inverseBind);
  const scale = Math.cbrt(mat4d.determinant(exact));
  const rotation = quatd.normalize(quatd.fromMat(mat4d.uniformScale(exact, 1 / scale)));
  const frame = frameOf(rotation, scale, mat4d.getTranslation(exact));
  const isFaithful = frame.bind.every(
    (value, i) => Math.abs(value - exact[i]) <= MAX_DISTORTION * Math.abs(i < 12 ? scale : 1),
  );
  return isFaithful ? frame : undefined;
}

function frameOf(rotation: Float64Array, scale: number, position: Float64Array): BindFrame {
  const bind = mat4d.uniformScale(mat4d.fromQuat(rotation), scale);
  bind.set(position, 12);
  return { rotation, scale, bind, inverseBind: mat4d.inverse(bind) };
}

/** A joint's scale at rest, or undefined if that is uneven. */
export function evenRestScale({ rest }: Skeleton, joint: number): number | undefined {
  const [x, y, z] = rest.scales.subarray(joint * 3, joint * 3 + 3);
  const isEven = Math.max(Math.abs(y - x), Math.abs(z - x)) <= EVEN_SCALE_NOISE * Math.abs(x);
  return isEven ? (x + y + z) / 3 : undefined;
}

/** A joint's rest translation under its parent's bind frame: a position in the mesh's space. */
export function restPositionInMesh({ rest }: Skeleton, joint: number, parent: BindFrame): Float64Array {
  return vec3d.transformMat4(rest.translations.subarray(joint * 3, joint * 3 + 3), parent.bind);
}

/**
 * Gives every joint a frame. A joint that no skin binds, or that is bound within rounding of its rest position, gets
 * a frame exactly at that position. That moves no joint, and no vertex by more than the rounding.
 *
 * @param bound Per joint, its frame in a skin.
 * @param size Of the character, in model space.
 */
export function completeFrames(
  skeleton: Skeleton,
  bound: readonly (BindFrame | undefined)[],
  size: number,
): BindFrame[] {
  const frames: BindFrame[] = [];
  const modelScales: number[] = [];
  // Below a hidden joint every gap is small in model space, so it must be small in the mesh's space too.
  const meshSize = bound.reduce(
    (max, frame) => Math.max(max, frame ? 2 * vec3d.length(mat4d.getTranslation(frame.bind)) : 0),
    0,
  );
  skeleton.parents.forEach((above, joint) => {
    const parent = frames[above] ?? NO_BIND;
    const position = restPositionInMesh(skeleton, joint, parent);
    const scale = parent.scale * (evenRestScale(skeleton, joint) ?? 1);
    const stretch = Math.max(...skeleton.rest.scales.subarray(joint * 3, joint * 3 + 3).map(Math.abs));
    modelScales[joint] = (modelScales[above] ?? 1) * stretch;
    const own = bound[joint];
    if (!own) {
      const minScale = Math.max(MIN_SCALE, MIN_REST_SCALE * Math.abs(parent.scale));
      const isUsable = Math.abs(scale) > minScale && Math.abs(scale) < 1 / MIN_SCALE;
      frames[joint] = frameOf(NO_BIND.rotation, isUsable ? scale : parent.scale, position);
      return;
    }
    const gap = vec3d.distance(position, mat4d.getTranslation(own.bind));
    const isAtRest =
      gap <= REST_NOISE * meshSize &&
      (gap / Math.abs(own.scale)) * modelScales[joint] < REST_NOISE * size &&
      Math.abs(scale / own.scale - 1) < REST_NOISE;
    frames[joint] = isAtRest ? frameOf(own.rotation, scale, position) : own;
  });
  return frames;
}

const inverse = quatd.create();

/** Converts a joint's local rotation to bind space, in place. */
export function bindRotation(local: Float64Array, parent: BindFrame, own: BindFrame): Float64Array {
  return quatd.multiply(
    quatd.multiply(parent.rotation, local, local),
    quatd.conjugate(own.rotation, inverse),
    local,
  );
}
