// A skinning matrix is model(j) * inverseBind(j), which is
//
//   skinning(parent) * [ bind(parent) * local(j) * inverseBind(j) ]
//
// Where binds only turn, move and scale uniformly, the bracket's rotation is the local one between two constant
// quaternions. Clip tables store that "bound" rotation. Blending gives the same result for it as for the local
// one, and the pose kernel then needs one matrix product per joint, and no inverse bind.
import { mat4d, quatd } from 'wgpu-matrix';

/** A joint's place in a mesh's space. */
export interface BindFrame {
  readonly rotation: Float64Array;
  /** Negative where it mirrors. */
  readonly scale: number;
  /** Column-major 4x4s. */
  readonly bind: Float64Array;
  readonly inverseBind: Float64Array;
}

/** Relative. Exporters round their matrices about this much. */
const MOST_DISTORTION = 3e-5;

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
  const bind = mat4d.uniformScale(mat4d.fromQuat(rotation), scale);
  bind.set(exact.subarray(12, 15), 12);
  const isFaithful = bind.every(
    (value, i) => Math.abs(value - exact[i]) <= MOST_DISTORTION * Math.abs(i < 12 ? scale : 1),
  );
  return isFaithful ? { rotation, scale, bind, inverseBind: mat4d.inverse(bind) } : undefined;
}

const inverse = quatd.create();

/** Turns a joint's local rotation into its bound one, in place. */
export function bindRotation(local: Float64Array, parent: BindFrame, own: BindFrame): Float64Array {
  return quatd.multiply(
    quatd.multiply(parent.rotation, local, local),
    quatd.conjugate(own.rotation, inverse),
    local,
  );
}
