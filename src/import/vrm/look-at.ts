import type { VrmGazeRange, VrmLookAt } from '../../assets/vrm.js';
import { DEGREE } from '../../common/angles.js';
import type { Vrm0, Vrm1 } from './schema.js';

/** VRM's usual settings: a gaze of 90° rotates an eye by 10°, or gives an expression its full weight. */
export const USUAL_GAZE_DEGREES = { input: 90, eye: 10 };

function range(type: VrmLookAt['type'], inputDegrees: number, output: number | undefined): VrmGazeRange {
  return {
    input: inputDegrees * DEGREE,
    output: type === 'bone' ? (output ?? USUAL_GAZE_DEGREES.eye) * DEGREE : (output ?? 1),
  };
}

export function readLookAt0({ firstPerson }: Vrm0): VrmLookAt {
  const type = firstPerson.lookAtTypeName === 'BlendShape' ? 'expression' : 'bone';
  const { x, y, z } = firstPerson.firstPersonBoneOffset;
  const [inner, outer, up, down] = [
    firstPerson.lookAtHorizontalInner,
    firstPerson.lookAtHorizontalOuter,
    firstPerson.lookAtVerticalUp,
    firstPerson.lookAtVerticalDown,
  ].map(({ xRange, yRange }) => range(type, xRange, yRange));
  // 0.x writes its own vectors in Unity's left-handed space.
  return { type, offset: [x, y, 0 - z], inner, outer, up, down };
}

export function readLookAt1({ lookAt }: Vrm1): VrmLookAt | undefined {
  if (!lookAt) return undefined;
  const type = lookAt.type === 'expression' ? 'expression' : 'bone';
  const [inner, outer, up, down] = [
    lookAt.rangeMapHorizontalInner,
    lookAt.rangeMapHorizontalOuter,
    lookAt.rangeMapVerticalUp,
    lookAt.rangeMapVerticalDown,
  ].map(({ inputMaxValue, outputScale }) => range(type, inputMaxValue, outputScale));
  return { type, offset: lookAt.offsetFromHeadBone, inner, outer, up, down };
}
