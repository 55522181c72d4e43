import { vec3d } from 'wgpu-matrix';
import own from '../../../shaders/modifiers/foot-placement.wgsl?raw';
import fromHits from '../../../shaders/modifiers/ground/hits.wgsl?raw';
import solver from '../../../shaders/modifiers/two-bone-solver.wgsl?raw';
import { hasRigidJoints } from '../limb.js';
import type { ModifierSetup } from '../stack/define-modifier.js';
import type { ModifierRig } from '../stack/modifier-rig.js';
import type { FootPlacementOptions } from './foot-placement.js';
import { setUpGround, type GroundSetup } from './ground.js';
import { commonAncestor, findLegs, type Leg } from './legs.js';
import type { Probe } from './sole.js';

export function setUp(options: FootPlacementOptions, rig: ModifierRig): ModifierSetup {
  const { maxSlope = Math.PI / 4, align = 1, smoothing = 0.08 } = options;
  const ground: GroundSetup =
    options.ground === 'hits' ? { wgsl: [fromHits] } : setUpGround(rig, options.ground);
  const floor = rig.number('floor', options.floor ?? 0);
  const legs = findLegs(rig, options.legs, floor);
  const pelvis = findPelvis(rig, legs, options.pelvis);

  const most = (measure: (hip: number[], ankle: number[]) => number): number =>
    Math.max(...legs.map(({ limb }) => measure(rig.restPosition(limb.root), rig.restPosition(limb.tip))));
  const stance = most((hip, ankle) => Math.max(hip[1] - floor, vec3d.distance(hip, ankle), 1e-6));
  const usualStep = 0.5 * stance + 0.4 * most((_, [x, , z]) => Math.hypot(x, z));
  const maxStep = rig.number('maxStep', options.maxStep ?? usualStep, 0, 1e9);
  const bodyTilt = rig.number('bodyTilt', options.bodyTilt ?? Number(legs.length > 2), 0, 1);
  const tiltTravel = 2 * bodyTilt * most((hip) => vec3d.distance(hip, rig.restPosition(pelvis)));
  const probes: Probe[] = [];
  return {
    wgsl: [solver, own, ...ground.wgsl],
    writes: [pelvis, ...legs.flatMap(({ limb }) => [limb.root, limb.middle, limb.tip])],
    settings: {
      ground: ground.values,
      pelvis,
      floor,
      maxStep,
      steepest: Math.tan(rig.number('maxSlope', maxSlope, 0, 1.4)),
      align: rig.number('align', align, 0, 1),
      bodyTilt,
      smoothing: rig.number('smoothing', smoothing, 0, 1e6),
      stance,
    },
    lists: {
      Leg: legs.map(({ limb, isDetached, sole }) => ({
        limb,
        isDetached,
        firstProbe: probes.length,
        endProbe: probes.push(...sole),
      })),
      Probe: probes,
    },
    constants: { legCount: legs.length, hasRigidJoints: legs.some(({ limb }) => hasRigidJoints(rig, limb)) },
    work: Math.max(...legs.map(({ sole }) => sole.length)),
    state: 3 + 2 * legs.length,
    boundsMargin: 2 * maxStep + tiltTravel,
    buffers: ground.buffers,
    configure: ground.configure,
  };
}

function findPelvis(rig: ModifierRig, legs: readonly Leg[], name: string | undefined): number {
  const hips = legs.map(({ limb }) => rig.skeleton.parents[limb.root]);
  const shared = commonAncestor(rig, hips);
  if (shared < 0) throw rig.error('the legs hang on no one joint, so there is no pelvis. Name legs that do.');
  if (name === undefined) return shared;
  const pelvis = rig.joint(name, 'pelvis');
  if (rig.isWithin(pelvis, shared)) return pelvis;
  throw rig.error(
    `not all the legs hang on ${rig.quote(pelvis)}. Name ${rig.quote(shared)} or a joint above it.`,
  );
}
