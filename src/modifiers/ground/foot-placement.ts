import fromHits from '../../../shaders/modifiers/ground/hits.wgsl?raw';
import level from '../../../shaders/modifiers/ground/level.wgsl?raw';
import type { WithVectors } from '../../assets/vector-inputs.js';
import { vec3d } from '../../common/math/index.js';
import { givenName } from '../../common/renamed-option.js';
import { hasRigidJoints } from '../ik/limb.js';
import { defineModifier, type ModifierOptions } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import { bankVectorCount, FOOT_SHADERS } from './foot-shaders.js';
import { measureFoot } from './foot.js';
import { setUpGround, type Ground, type GroundSetup } from './ground.js';
import { commonAncestor, findLegs, type Leg, type LegOptions } from './legs.js';
import type { Probe } from './sole.js';

export interface FootPlacementOptions extends ModifierOptions {
  /**
   * A heightfield, your own WGSL, or 'hits'. With 'hits', set the input 'hits' to a world point and a normal for each
   * leg, six numbers a leg. A normal of zero is a miss. With `lock` it may be left out, for level ground at the
   * character's own height.
   */
  ground?: Ground | 'hits';
  /**
   * Holds each planted foot still in the world, in place and heading, until the clip lifts it. A standing character
   * that is turned or pushed takes steps. Default false.
   */
  lock?: boolean;
  /** A name is short for `{ tip: name }`. Default: a humanoid's left and right. */
  legs?: readonly (string | LegOptions)[];
  /** The joint that is lowered and raised. Default: the legs' lowest common ancestor. */
  pelvis?: string;
  /** Model space: the height of the flat floor that the clips walk on. Default 0. */
  floor?: number;
  /**
   * Model space: how far above or below the floor a foot follows the ground. Ground 1.5 times as far is ignored.
   * Default: half the height of the hips, and more for feet that stand far apart.
   */
  maxStep?: number;
  /** The steepest ground that a foot lies along, in radians, up to 1.4. Default π/4. */
  maxSlope?: number;
  /** How far feet rotate to the ground's normal, from 0 to 1. Default 1. */
  align?: number;
  /** How far the body leans with the ground, from 0 to 1. Default 0, or 1 with three legs or more. */
  bodyTilt?: number;
  /**
   * Seconds in which the body and a lifted foot close half of the gap after a sudden change. Planted feet never lag.
   * Default 0.08 ln 2, about 0.055.
   */
  halfLife?: number;
  /** @deprecated Use `halfLife`, with this value times ln 2. Seconds in which 63% of the gap closes. Default 0.08. */
  smoothing?: number;
}

const MAX_SECONDS = 1e6;

/**
 * Fits clips made for a flat floor to uneven ground. Each foot stays as far above the ground as it was above the
 * floor and rotates to the slope, and the pelvis drops so that the legs reach. With `lock`, planted feet do not slide.
 * With a heightfield, `configure({ ground })` swaps in another.
 *
 * @example
 * const hills = createHeightfield({ heights, columns: 256 });
 * const crowd = await engine.createCrowd({ character, modifiers: [footPlacement({ ground: hills })] });
 * crowd.spawn({ position: [x, hills.heightAt(x, z), z] });
 */
export const footPlacement = /* @__PURE__ */ defineModifier<
  FootPlacementOptions,
  WithVectors<FootPlacementOptions>
>({
  kind: 'footPlacement',
  options: [
    'ground',
    'lock',
    'legs',
    'pelvis',
    'floor',
    'maxStep',
    'maxSlope',
    'align',
    'bodyTilt',
    'halfLife',
    'smoothing',
  ],
  setup(options, rig) {
    const { maxSlope = Math.PI / 4, align = 1, halfLife, smoothing = 0.08 } = options;
    const lock = rig.flag('lock', options.lock ?? false);
    const ground = chooseGround(rig, options.ground, lock);
    const floor = rig.number('floor', options.floor ?? 0);
    const legs = findLegs(rig, options.legs, floor);
    const pelvis = findPelvis(rig, legs, options.pelvis);

    const largest = (measure: (hip: number[], ankle: number[]) => number): number =>
      Math.max(...legs.map(({ limb }) => measure(rig.restPosition(limb.root), rig.restPosition(limb.tip))));
    const hipHeight = largest((hip, ankle) => Math.max(hip[1] - floor, vec3d.distance(hip, ankle), 1e-6));
    const defaultStep = 0.5 * hipHeight + 0.4 * largest((_, [x, , z]) => Math.hypot(x, z));
    const maxStep = rig.number('maxStep', options.maxStep ?? defaultStep, 0, 1e9);
    const bodyTilt = rig.number('bodyTilt', options.bodyTilt ?? Number(legs.length > 2), 0, 1);
    const tiltTravel = 2 * bodyTilt * largest((hip) => vec3d.distance(hip, rig.restPosition(pelvis)));
    const timeConstant =
      givenName(rig.operation, options, 'halfLife', 'smoothing') === 'smoothing' || halfLife === undefined
        ? rig.number('smoothing', smoothing, 0, MAX_SECONDS)
        : rig.number('halfLife', halfLife, 0, MAX_SECONDS) / Math.LN2;
    const probes: Probe[] = [];
    const bankVectors = bankVectorCount(legs.length, lock);
    return {
      wgsl: [...FOOT_SHADERS, ground.builtInWgsl],
      userWgsl: ground.userWgsl,
      writes: [pelvis, ...legs.flatMap(({ limb }) => [limb.root, limb.middle, limb.tip])],
      settings: {
        ground: ground.values,
        pelvis,
        floor,
        maxStep,
        maxSlope: Math.tan(rig.number('maxSlope', maxSlope, 0, 1.4)),
        align: rig.number('align', align, 0, 1),
        bodyTilt,
        timeConstant,
        hipHeight,
      },
      lists: {
        Leg: legs.map(({ limb, isDetached, sole }) => ({
          limb,
          isDetached,
          firstProbe: probes.length,
          endProbe: probes.push(...sole),
        })),
        Probe: probes,
        Foot: lock ? legs.map((leg) => measureFoot(rig, leg)) : [],
      },
      constants: {
        legCount: legs.length,
        bankVectors,
        locksFeet: lock,
        hasGround: options.ground !== undefined,
        hasEdges: typeof options.ground === 'object',
        hasRigidJoints: legs.some(({ limb }) => hasRigidJoints(rig, limb)),
      },
      work: Math.max(...legs.map(({ sole }) => sole.length)),
      state: 1 + 2 * bankVectors,
      // The lock moves a foot by up to a hip height.
      boundsMargin: Math.max(2 * maxStep, lock ? hipHeight : 0) + tiltTravel,
      buffers: ground.buffers,
      configure: ground.configure,
    };
  },
});

function chooseGround(rig: ModifierRig, ground: FootPlacementOptions['ground'], lock: boolean): GroundSetup {
  if (ground === 'hits') return { builtInWgsl: fromHits };
  return ground === undefined && lock ? { builtInWgsl: level } : setUpGround(rig, ground as Ground);
}

function findPelvis(rig: ModifierRig, legs: readonly Leg[], name: string | undefined): number {
  const hips = legs.map(({ limb }) => rig.skeleton.parents[limb.root]);
  const shared = commonAncestor(rig, hips);
  if (shared < 0)
    throw rig.error('the legs have no common ancestor, so there is no pelvis. Name legs that have one.');
  if (name === undefined) return shared;
  const pelvis = rig.joint(name, 'pelvis');
  if (rig.isWithin(pelvis, shared)) return pelvis;
  throw rig.error(
    `not all the legs hang on ${rig.quote(pelvis)}. Name ${rig.quote(shared)} or a joint above it.`,
  );
}
