// Decides how a clip's model space lies in the target's. The files do not say, so a few candidates are tried against the
// rest poses. The first is to leave the keys as they are, which is right for a file of the same rig.
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import { rotationAngle } from '../../common/math/rotation-angle.js';
import { frameAt } from './rig-fit.js';
import type { RigPair } from './rig-pair.js';
import { decompose, meanScale, product, scaling } from './transforms.js';

/** How far a placement may leave the source's hips from the target's: in radians, and in hip heights. */
interface Tolerance {
  readonly angle: number;
  readonly horizontal: number;
  readonly vertical: number;
}

const EXACT: Tolerance = { angle: 0.02, horizontal: 0.01, vertical: 0.01 };
/** Admits a rest pose that is a frame of a clip, as long as the character is on its feet. */
const STANDING: Tolerance = { angle: 0.6, horizontal: 0.15, vertical: 0.35 };
/** Of the rig's size. It stands in for the height of hips that rest on the ground. */
const MIN_HEIGHT = 0.1;

/**
 * A matrix from the source's model space to the target's.
 *
 * @param top The source's hips, or another of `pair.tops`.
 * @param head The highest joint at or above `top` that takes tracks of the clip. All above it stay at rest.
 */
export function choosePlacement(pair: RigPair, top: number, head: number): Float64Array {
  const { fit, from, to, scale } = pair;
  const sourceParent = frameAt(fit.from, from.parents[head]);
  const targetParent = frameAt(fit.to, to.parents[fit.matches[head]]);
  const throughParents = (factor: number): Float64Array =>
    product(targetParent, scaling(factor), mat4d.inverse(sourceParent));
  const sameKeys = throughParents(pair.jointScale);
  const sameParents = throughParents(scale * Math.abs(meanScale(sourceParent) / meanScale(targetParent)));
  const sameModel = scaling(scale);

  const [source, target] = fit.framesOf(top);
  const [start, end] = [source, target].map((frame) => mat4d.getTranslation(frame));
  const height = Math.max(Math.abs(end[1]), MIN_HEIGHT * fit.size);
  const hasKnownAxes = fit.hasSameAxes || pair.convertsAxes || fit.bones.length === 0;
  const turn = hasKnownAxes
    ? decompose(product(target, pair.correction(top), mat4d.inverse(source))).rotation
    : fit.rotation;
  const gapOf = (placement: Float64Array): Float64Array =>
    vec3d.subtract(vec3d.transformMat4(start, placement), end);
  const fits = (placement: Float64Array, { angle, horizontal, vertical }: Tolerance): boolean => {
    const [x, y, z] = gapOf(placement);
    const isNear = Math.hypot(x, z) <= horizontal * height && Math.abs(y) <= vertical * height;
    return isNear && rotationAngle(decompose(placement).rotation, turn) <= angle;
  };

  const usual = [sameKeys, sameParents, sameModel];
  const turned = (rotation: Float64Array): Float64Array => product(mat4d.fromQuat(rotation), sameModel);
  const quarterTurns = nearestQuarterTurns(turn);
  const isTilted = (rotation: Float64Array): boolean =>
    vec3d.angle(vec3d.transformQuat([0, 1, 0], rotation), [0, 1, 0]) > EXACT.angle;
  // A character that rests facing another way may just have been exported so. Only an exact fit says otherwise.
  const exactTurns =
    fit.bones.length > 0 && fit.isSameShape ? [quarterTurns, ...[turn].filter(isTilted)] : [];
  const otherUp = fit.bones.length > 0 && isTilted(quarterTurns) ? [quarterTurns] : [];
  const isRaised = Math.abs(end[1]) >= height;
  const chosen =
    [...usual, ...exactTurns.map(turned)].find((placement) => fits(placement, EXACT)) ??
    [...usual, ...(isRaised ? otherUp : []).map(turned)].find((placement) => fits(placement, STANDING));
  if (chosen) return chosen;

  // The rest pose tells nothing. Both files are taken to have +Y up, and the ground at 0.
  const keepsGround = (placement: Float64Array): boolean =>
    !isTilted(decompose(placement).rotation) && Math.abs(placement[13]) <= STANDING.vertical * height;
  const keepsSize = (placement: Float64Array): boolean =>
    Math.abs(Math.log2(meanScale(placement) / scale)) < 1;
  return usual.find((placement) => keepsGround(placement) && keepsSize(placement)) ?? sameModel;
}

/** Of the 24 rotations that take axes to axes, the one nearest to `rotation`. */
function nearestQuarterTurns(rotation: Float64Array): Float64Array {
  const matrix = mat4d.fromQuat(rotation);
  const snap = (axis: Float64Array): Float64Array => {
    const longest = axis.findIndex((value) => Math.abs(value) === Math.max(...axis.map(Math.abs)));
    return axis.map((value, i) => (i === longest ? Math.sign(value) : 0));
  };
  const y = snap(mat4d.getAxis(matrix, 1));
  const z = snap(mat4d.getAxis(matrix, 2).map((value, i) => (y[i] === 0 ? value : 0)));
  return quatd.normalize(quatd.fromMat([...vec3d.cross(y, z), 0, ...y, 0, ...z, 0, 0, 0, 0, 1]));
}
