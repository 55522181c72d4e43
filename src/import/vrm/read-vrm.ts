// Joins VRM 0.x, VRM 1.0, VRMA and the stand-alone spring and constraint extensions to the glTF reader.
import { ExpressionSet } from '../../assets/expression-set.js';
import type { Skeleton } from '../../assets/skeleton.js';
import type { Vrm } from '../../assets/vrm.js';
import type { ChannelConverter } from '../gltf/clips.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import type { Materials } from '../gltf/materials.js';
import type { NodeRoles, Rig } from '../gltf/rig.js';
import { addJoint } from './add-joint.js';
import type { Scene } from '../gltf/scene.js';
import { VrmaConverter } from './animation.js';
import { nameConstraint, readConstraints } from './constraints.js';
import { addExpressions0, addExpressions1 } from './expressions.js';
import { readHumanoid } from './humanoid.js';
import { readLookAt0, readLookAt1 } from './look-at.js';
import { addMaterialBinds, type MaterialBinds } from './material-binds.js';
import * as schema from './schema.js';
import { springNodes0, springNodes1, SpringReader } from './springs.js';

export interface VrmParts extends NodeRoles {
  /** Adds the humanoid map, the expressions and any joints and morphs that the nodes lack. */
  extendRig(rig: Rig): void;
  /** Adds the expressions' material binds. Call after `extendRig`, and after the meshes are read. */
  extendMaterials(materials: Materials): Promise<void>;
  channelConverter(skeleton: Skeleton): ChannelConverter | undefined;
  /** Undefined for a VRMA, whose whole content is its skeleton and clips. */
  describe(rig: Rig): Promise<Vrm | undefined>;
}

export async function readVrm(json: GltfJson, scene: Scene): Promise<VrmParts> {
  const { job } = json;
  const read = <S extends Parameters<GltfJson['parse']>[0]>(
    name: string,
    form: S,
  ): ReturnType<typeof json.parse<S>> | undefined =>
    json.extension(name) === undefined ? undefined : json.parse(form, json.extension(name), name);
  const vrm1 = read('VRMC_vrm', schema.vrm1);
  const vrm0 = vrm1 ? undefined : read('VRM', schema.vrm0);
  const animation = vrm0 || vrm1 ? undefined : read('VRMC_vrm_animation', schema.vrmAnimation);
  await job.pause();
  const springBone = vrm0 ? undefined : read('VRMC_springBone', schema.springBone);
  const constraints = readConstraints(json, scene);
  const converter = animation && new VrmaConverter(json, animation);
  const bones = readHumanoid(
    json,
    vrm0?.humanoid.humanBones.map(({ bone, node }) => [bone, node] as const) ??
      (vrm1 ?? animation)?.humanoid.humanBones.map(([bone, { node }]) => [bone, node] as const) ??
      [],
  );
  const required = [
    ...bones.values(),
    ...constraints.flatMap(({ node, source }) => [node, source]),
    ...(vrm0 ? springNodes0(scene, vrm0) : []),
    ...(springBone ? springNodes1(springBone) : []),
  ];
  let materialBinds: MaterialBinds = new Map();

  return {
    required: required.filter((node) => json.has('nodes', node)),
    excluded: converter?.dataNodes ?? [],
    extendRig(rig) {
      if (bones.size > 0) {
        rig.humanoid = Object.fromEntries(
          [...bones].map(([bone, node]) => [bone, rig.jointNames.get(node)!]),
        );
      }
      if (vrm0) {
        materialBinds = addExpressions0(json, rig, vrm0);
        faceForward(rig);
      }
      if (vrm1) materialBinds = addExpressions1(json, rig, vrm1);
      converter?.extendRig(rig);
      rig.expressionSet = new ExpressionSet(rig.expressions);
    },
    extendMaterials: (materials) => addMaterialBinds(json, materials, materialBinds),
    channelConverter: (skeleton) => converter?.channelConverter(skeleton),
    async describe(rig) {
      if (animation && !springBone && constraints.length === 0) return undefined;
      const reader = new SpringReader(json, scene, rig);
      const springs = vrm0 ? await reader.read0(vrm0) : springBone && (await reader.read1(springBone));
      return {
        version: vrm0 ? '0.x' : '1.0',
        springs: springs?.springs ?? [],
        colliders: springs?.colliders ?? [],
        constraints: constraints.map((constraint) => nameConstraint(constraint, rig.jointNames)),
        lookAt: vrm0 ? readLookAt0(vrm0) : vrm1 && readLookAt1(vrm1),
        meta: (vrm0 ?? vrm1)?.meta ?? {},
      };
    },
  };
}

/** VRM 0.x faces -Z. A new root joint rotates it to face +Z, so that every local transform stays as in the file. */
function faceForward(rig: Rig): void {
  const roots = rig.joints.filter(({ parent }) => parent === undefined);
  const name = addJoint(rig, { name: 'VrmFacing', rotation: [0, 1, 0, 0] });
  for (const root of roots) root.parent = name;
}
