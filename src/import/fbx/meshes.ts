// In: the nodes that hold geometry. Out: one Mesh per material of each.
import { rigidInfluences } from '../../assets/mesh-influences.js';
import { MAX_HIDABLE_PARTS, type Mesh, type MorphTarget } from '../../assets/mesh.js';
import type { Skeleton } from '../../assets/skeleton.js';
import { uniqueNames } from '../../common/unique-names.js';
import { quote } from '../load-job.js';
import type { Binder } from './bindings.js';
import { readMorphs, type Morph } from './blend-shapes.js';
import type { FbxDocument } from './document.js';
import type { Materials } from './materials.js';
import { Polygons } from './polygons.js';
import type { SceneNode } from './scene.js';
import { readSkinWeights, type SkinWeights } from './skin-weights.js';
import { VertexReader } from './vertices.js';
import { Welder } from './weld.js';

export interface MeshNode {
  readonly node: SceneNode;
  /** Unique among the nodes that hold meshes. */
  readonly name: string;
  /** Undefined for a rigid mesh. */
  readonly weights: SkinWeights | undefined;
  readonly morphs: readonly Morph[];
}

/** All that the skeleton must know of the meshes. No polygons are read yet. */
export async function listMeshNodes(document: FbxDocument, scene: readonly SceneNode[]): Promise<MeshNode[]> {
  const { job } = document;
  const nodeOf = new Map(scene.map((node) => [node.object, node]));
  const nodes = scene.filter(({ geometry }) => geometry);
  job.check('meshes', nodes.length);
  const names = uniqueNames(nodes.map(({ object }) => object.name || 'mesh'));
  const meshNodes: MeshNode[] = [];
  let morphCount = 0;
  for (const [index, node] of nodes.entries()) {
    const name = names[index];
    if (node.isHidden && meshNodes.length >= MAX_HIDABLE_PARTS) {
      job.warn(
        `The hidden mesh ${quote(name)} was left out, since only the first ${MAX_HIDABLE_PARTS} parts can be hidden.`,
      );
      continue;
    }
    const morphs = readMorphs(document, node, name, morphCount);
    morphCount += morphs.length;
    meshNodes.push({ node, name, morphs, weights: await readSkinWeights(document, node, nodeOf) });
    await job.pause();
  }
  return meshNodes;
}

export async function readMeshes(
  document: FbxDocument,
  { node, name, weights, morphs }: MeshNode,
  skeleton: Skeleton,
  binder: Binder,
  materials: Materials,
): Promise<Mesh[]> {
  const { job } = document;
  const label = `mesh ${quote(name)}`;
  const polygons = new Polygons(job, node.geometry!.record, label);
  const materialObjects = document.children(node.object, 'Material');
  const legacyTextures = document.children(node.object, 'Texture');
  const parts = await polygons.triangulate(materialObjects.length, legacyTextures.length);
  if (parts.length === 0) job.warn(`The ${label} has no triangles, and was left out.`);
  job.spend('meshes', parts.length);
  const { skin, pointMatrix, isMirrored } = await binder.bind(node, weights);
  const welder = new Welder(job, polygons);

  const meshes: Mesh[] = [];
  for (const part of parts) {
    const { material, uvSet } = await materials.get(
      materialObjects[part.material],
      legacyTextures[part.texture],
    );
    // FBX does not say what vertex colours are for. Beside a texture they are nearly always a mask for some shader.
    const [normals, uvs, colors] = [
      polygons.normals(),
      polygons.uvs(uvSet),
      material.baseColorTexture ? undefined : polygons.colors(),
    ];
    // Read backwards, each triangle has the other winding.
    if (isMirrored) part.corners.reverse();
    const attributes = [normals, uvs, colors].filter((attribute) => attribute !== undefined);
    const { corners, indices } = await welder.weld(part.corners, attributes);
    const vertices = new VertexReader(job, polygons, corners, pointMatrix, label);
    const influences = weights
      ? await vertices.influences(weights.influences)
      : rigidInfluences(vertices.count);
    const morphTargets: MorphTarget[] = [];
    for (const morph of morphs) {
      const target = await vertices.morphTarget(morph, normals !== undefined);
      if (target) morphTargets.push(target);
    }
    meshes.push({
      name,
      skeleton,
      positions: await vertices.positions(),
      normals: normals && (await vertices.normals(normals)),
      uvs: uvs && (await vertices.uvs(uvs)),
      colors: colors && (await vertices.colors(colors)),
      indices,
      skin,
      joints: influences.joints,
      weights: influences.weights,
      ...(influences.extraInfluences && { extraInfluences: influences.extraInfluences }),
      morphTargets,
      material,
      ...(node.isHidden && { hidden: true }),
    });
  }
  return meshes;
}
