import { rigidSkin } from '../../assets/create-mesh.js';
import { MAX_SKIN_JOINTS, rigidInfluences, type Influences } from '../../assets/mesh-influences.js';
import { MAX_HIDABLE_PARTS, type Mesh, type Skin } from '../../assets/mesh.js';
import { matrixAt } from '../../assets/pose.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { mat4d } from '../../common/math/index.js';
import { quote } from '../load-job.js';
import type { Accessors } from './accessors.js';
import { isSurface, PrimitiveReader } from './geometry.js';
import type { GltfJson } from './gltf-json.js';
import type { Materials } from './materials.js';
import { isSkinned, type MeshNode, type Rig } from './rig.js';
import type { Primitive } from './schema.js';

/** Everything that meshes and clips are read from. */
export interface Model {
  readonly json: GltfJson;
  readonly accessors: Accessors;
  readonly rig: Rig;
  readonly skeleton: Skeleton;
}

/** Makes one Mesh per primitive per mesh node. */
export class MeshReader {
  private readonly skins = new Map<number, Skin>();
  private readonly rigidSkins = new Map<number, Skin>();
  /** Per joint, whether its rest pose in model space is a mirror image. */
  private readonly mirrored: boolean[] = [];

  constructor(
    private readonly model: Model,
    private readonly materials: Materials,
    private readonly dracoWasmUrl: string | URL | undefined,
  ) {
    const { parents, rest } = model.skeleton;
    parents.forEach((parent, joint) => {
      const volume = rest.scales[joint * 3] * rest.scales[joint * 3 + 1] * rest.scales[joint * 3 + 2];
      this.mirrored[joint] = volume < 0 !== (parent >= 0 && this.mirrored[parent]);
    });
  }

  async readAll(onProgress: (done: number) => void): Promise<Mesh[]> {
    const { json, rig } = this.model;
    const parts = [...rig.meshNodes].flatMap(([node, meshNode]) =>
      json
        .get('meshes', json.get('nodes', node).mesh!)
        .primitives.map((primitive) => ({ node, meshNode, primitive })),
    );
    // Request all materials at once, so that their images are fetched in parallel.
    const used = new Set(parts.map(({ primitive }) => primitive.material));
    await Promise.all([...used].map((material) => this.materials.get(material)));
    const meshes: Mesh[] = [];
    const names = new Set<string>();
    for (const [part, { node, meshNode, primitive }] of parts.entries()) {
      const mesh = await this.read(node, meshNode, primitive);
      if (mesh?.hidden && !names.has(mesh.name) && names.size >= MAX_HIDABLE_PARTS) {
        json.job.warn(
          `The hidden mesh ${quote(mesh.name)} was left out, since only the first ${MAX_HIDABLE_PARTS} parts can be hidden.`,
        );
      } else if (mesh) {
        meshes.push(mesh);
        names.add(mesh.name);
      }
      onProgress((part + 1) / parts.length);
      await json.job.pause();
    }
    return meshes;
  }

  private async read(
    node: number,
    { name, firstMorph, hidden }: MeshNode,
    primitive: Primitive,
  ): Promise<Mesh | undefined> {
    const { json, skeleton } = this.model;
    const { job } = json;
    const label = `mesh ${quote(name)}`;
    const leaveOut = (part: string): undefined => void job.warn(`In ${label}, ${part} left out.`);
    if (!isSurface(primitive)) return leaveOut('points or lines cannot be drawn, and were');
    if (primitive.attributes.POSITION === undefined) return leaveOut('a primitive has no positions, and was');

    const reader = await this.readerOf(primitive, label);
    const { material, uvSet } = await this.materials.get(primitive.material);
    const { targets, indices, ...vertices } = await reader.geometry(uvSet);
    if (indices.length === 0) return leaveOut('a primitive has no triangles, and was');

    const skinIndex = json.get('nodes', node).skin;
    const isRigid = !isSkinned(json, node, primitive);
    if (isRigid && skinIndex !== undefined)
      job.warn(`The ${label} has a skin but no weights, so it follows its node.`);
    const skin = isRigid ? this.rigidSkin(node) : await this.skin(skinIndex!);
    const influences = isRigid
      ? rigidInfluences(reader.vertexCount)
      : await reader.influences(skin.joints.length);
    if (this.isMirrored(skin, influences)) flipWinding(indices);
    const morphTargets = targets.map((target) => ({ ...target, morph: firstMorph + target.morph }));
    const { joints, weights, extraInfluences } = influences;
    return {
      name,
      skeleton,
      ...vertices,
      indices,
      skin,
      joints,
      weights,
      ...(extraInfluences && { extraInfluences }),
      morphTargets,
      material,
      ...(hidden && { hidden }),
    };
  }

  private async readerOf(primitive: Primitive, label: string): Promise<PrimitiveReader> {
    const { json, accessors } = this.model;
    const { job } = json;
    if (!primitive.extensions?.KHR_draco_mesh_compression)
      return new PrimitiveReader(job, accessors, primitive, label);
    const { decodeDraco } = await job.import('Draco', import('./draco.js'));
    const { attributes, faces } = await decodeDraco(json, accessors, primitive, label, this.dracoWasmUrl);
    return new PrimitiveReader(job, accessors.withDecoded(attributes), primitive, label, faces);
  }

  private jointOf(node: number): number {
    return this.model.skeleton.joint(this.model.rig.jointNames.get(node)!);
  }

  private rigidSkin(node: number): Skin {
    const skin = this.rigidSkins.get(node) ?? rigidSkin(this.jointOf(node));
    this.rigidSkins.set(node, skin);
    return skin;
  }

  private async skin(index: number): Promise<Skin> {
    const known = this.skins.get(index);
    if (known) return known;
    const { json, accessors } = this.model;
    const { joints, inverseBindMatrices: accessor } = json.get('skins', index);
    if (joints.length > MAX_SKIN_JOINTS) json.job.check('joints', joints.length);
    const inverseBinds = new Float32Array(joints.length * 16);
    if (accessor === undefined) {
      joints.forEach((_, entry) => inverseBinds.set(mat4d.identity(), entry * 16));
    } else if (accessors.width(accessor) !== 16 || accessors.count(accessor) < joints.length) {
      throw json.job.damaged(
        `skins[${index}] lacks an inverse bind matrix for each of its ${joints.length} joints`,
      );
    } else {
      inverseBinds.set((await accessors.floats(accessor)).subarray(0, inverseBinds.length));
    }
    const skin = { joints: Uint32Array.from(joints, (node) => this.jointOf(node)), inverseBinds };
    this.skins.set(index, skin);
    return skin;
  }

  /** Whether most vertices are turned inside out at rest, going by a sample of their heaviest joints. */
  private isMirrored(skin: Skin, { joints }: Influences): boolean {
    let votes = 0;
    for (let at = 0; at < joints.length; at += 4 * Math.ceil(joints.length / 256)) {
      const entry = joints[at];
      const isBoundMirrored = mat4d.determinant(matrixAt(skin.inverseBinds, entry)) < 0;
      votes += isBoundMirrored !== this.mirrored[skin.joints[entry]] ? 1 : -1;
    }
    return votes > 0;
  }
}

function flipWinding(indices: Uint32Array): void {
  for (let at = 0; at < indices.length; at += 3) {
    const second = indices[at + 1];
    indices[at + 1] = indices[at + 2];
    indices[at + 2] = second;
  }
}
