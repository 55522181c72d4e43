// In: a retarget plan. Out: the settings and lists of shaders/modifiers/retarget/follow-pose.wgsl.
import { matrixAt, modelMatrices } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import type { PaletteLayout } from '../../bake/rig/palette-layout.js';
import { entryOffset } from '../../bake/rig/record-addresses.js';
import { mat4d, quatd, vec3d } from '../../common/math/index.js';
import type { StructValues } from '../stack/define-modifier.js';
import type { PositionMapping, RetargetPlan, RotationSource } from '../../retarget/plan.js';
import { footHeight, sinkingScale, stiffSole } from '../../retarget/footing.js';
import { Posture, type Rotation } from '../../retarget/posture.js';
import type { Hull, Legs, Sole } from '../../retarget/rig.js';

/**
 * The plan's rotation of a joint is a product of local ones. The shader takes it from a matrix, which for a palette
 * entry includes an inverse bind, and may mirror. Per joint, this is the constant from the first to the second.
 */
function matrixOffsets(skeleton: Skeleton, layout?: PaletteLayout): Rotation[] {
  const matrices = modelMatrices(skeleton.parents, skeleton.rest);
  return new Posture(skeleton).rotations.map((rotation, joint) => {
    const matrix = mat4d.multiply(
      matrixAt(matrices, joint),
      layout?.frames[joint].inverseBind ?? mat4d.identity(),
    );
    const [y, z] = [1, 2].map((axis) => vec3d.normalize(mat4d.getAxis(matrix, axis)));
    const unscaled = [vec3d.cross(y, z), y, z].flatMap((axis) => [...axis, 0]);
    return quatd.multiply(quatd.conjugate(rotation), quatd.normalize(quatd.fromMat(unscaled)));
  });
}

export function planValues(
  plan: RetargetPlan,
  leader: Skeleton,
  layout: PaletteLayout,
  own: Skeleton,
): { settings: StructValues; steps: StructValues[]; solePoints: StructValues[]; hulls: StructValues[] } {
  const [leaderOffsets, offsets] = [matrixOffsets(leader, layout), matrixOffsets(own)];
  const entry = (joint: number): number => entryOffset(layout, joint);
  const leaderJoint = (joint: number): StructValues => ({
    entry: entry(joint),
    bound: mat4d.getTranslation(layout.frames[joint].bind),
  });
  const between = (before: Rotation, rotation: Rotation, after: Rotation): Rotation =>
    quatd.multiply(quatd.multiply(quatd.conjugate(before), rotation), after);
  const unrotate = (joint: number, vector: Float64Array): Float64Array =>
    vec3d.transformQuat(vector, quatd.conjugate(offsets[joint]));

  const steps = plan.order.flatMap((joint): StructValues[] => {
    const bone = plan.bones.find(({ target }) => target === joint);
    const constraint = plan.constraints.find((each) => each.joint === joint);
    if (!bone && !constraint) return [];
    const rotation = (source: RotationSource): StructValues => ({
      entry: entry(source.joint),
      post: between(leaderOffsets[source.joint], source.post, offsets[joint]),
    });
    const rotated = bone && {
      isBone: true,
      first: rotation(bone.source),
      second: rotation(bone.blend ?? bone.source),
      secondWeight: bone.blend?.weight,
    };
    const aimed = bone?.aim && {
      aimAxis: unrotate(joint, bone.aim.axis),
      aimStart: leaderJoint(bone.aim.from),
      aimEnd: leaderJoint(bone.aim.to),
    };
    const constrained = constraint && {
      constraintParent: constraint.parent,
      constraintOffset: unrotate(constraint.parent, constraint.offset),
      constraintRotation: between(offsets[constraint.parent], constraint.rotation, offsets[joint]),
    };
    const sideOf = (soles: readonly Sole[] = []): number =>
      soles.findIndex((sole) => sole.joint === joint) + 1;
    const { soles, heels } = plan.legs?.target ?? {};
    return [{ joint, sole: sideOf(soles), heel: sideOf(heels), ...rotated, ...aimed, ...constrained }];
  });

  const mapping = ({ sourceAnchors, sourceOrigin, targetOrigin }: PositionMapping): StructValues => ({
    anchors: sourceAnchors.map(leaderJoint),
    leaderOrigin: sourceOrigin,
    origin: targetOrigin,
  });
  const thighs = ({ joints }: Legs): number[] => joints.flatMap((leg) => leg.slice(0, 2));
  const feet = ({ joints }: Legs): number[] => joints.flatMap((leg) => leg.slice(2));
  const ground = ({ up, levels }: Legs): StructValues => ({
    up,
    level: levels.ground,
    ankle: levels.ankle,
    toe: levels.toe,
  });
  const lying = ({ levels }: Legs): number => levels.lying - levels.ankle;
  const solePoints: StructValues[] = [];
  const addPoints = ({ joint, points }: Hull | Sole, matrixRotations: Rotation[]): StructValues => {
    const first = solePoints.length;
    const undo = quatd.conjugate(matrixRotations[joint]);
    for (const point of points) solePoints.push({ offset: vec3d.transformQuat(point, undo) });
    return { first, count: points.length };
  };
  const soles = (
    list: readonly Sole[] | undefined,
    matrixRotations: Rotation[],
  ): StructValues[] | undefined =>
    list?.map((sole) => ({
      ...addPoints(sole, matrixRotations),
      up: vec3d.transformQuat(sole.up, quatd.conjugate(matrixRotations[sole.joint])),
      depth: sole.depth,
    }));
  const { root, body, legs } = plan;
  const grounded = legs && {
    hasLegs: true,
    leaderThighs: thighs(legs.source).map(leaderJoint),
    leaderFeet: feet(legs.source).map(leaderJoint),
    feet: feet(legs.target),
    leaderGround: ground(legs.source),
    ground: ground(legs.target),
    leaderLegLength: legs.source.length,
    legLength: legs.target.length,
    leaderSoles: soles(legs.source.soles, leaderOffsets),
    soles: soles(legs.target.soles, offsets),
    heels: soles(legs.target.heels, offsets),
    knees: legs.target.joints.map(([, knee]) => knee),
    hasMesh: legs.target.hasMesh,
    floor: legs.target.floor,
    isStiff: stiffSole(legs.target, 0) !== undefined,
    clearanceScales: [legs.target.length / legs.source.length, sinkingScale(legs.source, legs.target)],
    leaderFootHeight: footHeight(legs.source),
    lyingLift: lying(legs.target) - plan.scale * lying(legs.source),
  };
  const settings = {
    recordStride: layout.recordStride,
    pre: plan.pre,
    scale: plan.scale,
    root: root?.joint,
    rootMapping: root && mapping(root),
    body: body.joint,
    bodyMapping: mapping(body),
    anchors: body.targetAnchors,
    ...grounded,
  };
  const hullValues = (list: readonly Hull[], knee: number): StructValues[] =>
    list.map((hull) => ({ joint: hull.joint, knee, ...addPoints(hull, offsets) }));
  const hulls =
    legs?.target.knees.flatMap((knee, side) => [
      ...hullValues(knee, side + 1),
      ...hullValues(legs.target.feet[side], 0),
    ]) ?? [];
  return { settings, steps, solePoints, hulls };
}
