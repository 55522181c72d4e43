// In: a node's properties. Out: its translation, rotation and scale in its parent's space, in the file's units.
//
// FBX defines a node's matrix as this product, which is always one translation, one rotation and one scale:
//   Translation · RotationOffset · RotationPivot · PreRotation · Rotation · PostRotation⁻¹ · RotationPivot⁻¹
//     · ScalingOffset · ScalingPivot · Scaling · ScalingPivot⁻¹
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { eulerToQuat, type Vec3 } from './babylon.js';
import type { SceneNode } from './scene.js';
import { combine, constant, type PropertySignals, type Signal } from './signal.js';

export interface Motion {
  readonly translation: Signal;
  readonly rotation: Signal;
  readonly scale: Signal;
}

/** The order of pre-rotations, post-rotations and geometric rotations, whatever the node's own order is. */
const XYZ = 0;

export function nodeScale({ object, transform }: SceneNode, signals: PropertySignals): Signal {
  return signals(object, 'Lcl Scaling', transform.scale);
}

export function nodeMotion(node: SceneNode, signals: PropertySignals): Motion {
  const { object, transform } = node;
  const { rotationOrder, rotationActive } = transform;
  const fixedRotation = (property: string, rest: Vec3): Signal =>
    combine([rotationActive ? signals(object, property, rest) : constant(rest)], (angles) =>
      toQuat(angles, XYZ),
    );
  const rotation = combine(
    [
      fixedRotation('PreRotation', transform.preRotation),
      signals(object, 'Lcl Rotation', transform.rotation, rotationOrder),
      fixedRotation('PostRotation', transform.postRotation),
    ],
    (pre, angles, post) => {
      const turned = quatd.multiply(pre, toQuat(angles, rotationOrder), [0, 0, 0, 0]);
      return quatd.multiply(turned, quatd.conjugate(post, [0, 0, 0, 0]), turned);
    },
  );
  const scale = nodeScale(node, signals);
  const position = signals(object, 'Lcl Translation', transform.translation);
  const pivots = [
    signals(object, 'RotationOffset', transform.rotationOffset),
    signals(object, 'RotationPivot', transform.rotationPivot),
    signals(object, 'ScalingOffset', transform.scalingOffset),
    signals(object, 'ScalingPivot', transform.scalingPivot),
  ];
  if (pivots.every(({ at, curves }) => curves.length === 0 && at(0).every((value) => value === 0)))
    return { translation: position, rotation, scale };

  const translation = combine(
    [position, rotation, scale, ...pivots],
    (t, q, s, rotationOffset, rotationPivot, scalingOffset, scalingPivot) => {
      const origin = s.map(
        (factor, i) => scalingOffset[i] + scalingPivot[i] * (1 - factor) - rotationPivot[i],
      );
      return vec3d
        .transformQuat(origin, q, origin)
        .map((value, i) => value + t[i] + rotationOffset[i] + rotationPivot[i]);
    },
  );
  return { translation, rotation, scale };
}

/** From a mesh's vertices to its node's space. The node's children do not inherit it. */
export function geometricMatrix({ transform }: SceneNode): Float64Array {
  const matrix = mat4d.fromQuat(eulerToQuat(transform.geometricRotation, XYZ));
  matrix.set(transform.geometricTranslation, 12);
  return mat4d.scale(matrix, transform.geometricScaling);
}

function toQuat(degrees: number[], order: number): number[] {
  return eulerToQuat(degrees as Vec3, order);
}
