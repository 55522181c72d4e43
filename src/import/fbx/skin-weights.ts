// In: a mesh node's skin, whose clusters each list the points that one bone moves. Out: each point's heaviest weights.
import {
  describeTrimmed,
  emptyInfluences,
  keepHeaviest,
  type Influences,
} from '../../assets/mesh-influences.js';
import { quote, type LoadJob } from '../load-job.js';
import type { FBXArrayValue, FBXNode } from './babylon.js';
import type { FbxDocument, FbxObject } from './document.js';
import { arrayOf, child, textAt } from './records.js';
import type { SceneNode } from './scene.js';

export interface Cluster {
  readonly node: SceneNode;
  /** Undefined for the mesh's own node, which the points without weights follow. */
  readonly record?: FBXNode;
}

export interface SkinWeights {
  readonly clusters: readonly Cluster[];
  /** Per control point. Its joints are indices into `clusters`. */
  readonly influences: Influences;
}

const POINTS_PER_RANGE = 8192;
/** The most influences that a mesh holds for a vertex. */
const WIDTH = 8;

/** Undefined for a rigid mesh. */
export async function readSkinWeights(
  document: FbxDocument,
  mesh: SceneNode,
  nodeOf: ReadonlyMap<FbxObject, SceneNode>,
): Promise<SkinWeights | undefined> {
  const { job } = document;
  const label = `mesh ${quote(mesh.object.name)}`;
  const skins = document
    .children(mesh.geometry!, 'Deformer', 'Skin')
    .map((skin) => ({ skin, clusters: readClusters(document, skin, nodeOf) }))
    .filter(({ clusters }) => clusters.length > 0);
  if (skins.length === 0) return undefined;
  if (skins.length > 1) job.warn(`The ${label} has ${skins.length} skins. The first was kept.`);
  const [{ skin, clusters }] = skins;
  if (textAt(child(skin.record, 'SkinningType')) === 'DualQuaternion')
    job.warn(
      `The ${label} asks for dual-quaternion skinning. It is skinned linearly, unless a renderer's skinning option says otherwise.`,
    );
  job.check('joints', clusters.length);

  const pointCount = Math.floor(arrayOf(mesh.geometry!.record, 'Vertices').length / 3);
  job.spend('bytes of decoded data', pointCount * 112);
  const { joints, weights, invalid } = await gatherByPoint(job, clusters, pointCount);
  const influences = emptyInfluences(pointCount);
  await job.inRanges(pointCount, POINTS_PER_RANGE, (start, end) =>
    keepHeaviest([{ joints, weights, width: WIDTH }], clusters.length + 1, influences, start, end),
  );
  if (influences.trimmed > 0) job.warn(describeTrimmed(label, influences.trimmed));
  if (invalid > 0)
    job.warn(`In ${label}, ${invalid} weights are negative or belong to no vertex, and were dropped.`);
  if (influences.unweighted === 0) return { clusters, influences };
  job.warn(`In ${label}, ${influences.unweighted} vertices have no weight. They follow the mesh's node.`);
  return { clusters: [...clusters, { node: mesh }], influences };
}

function readClusters(
  document: FbxDocument,
  skin: FbxObject,
  nodeOf: ReadonlyMap<FbxObject, SceneNode>,
): Cluster[] {
  const clusters = document.children(skin, 'Deformer', 'Cluster').flatMap((cluster) => {
    const node = nodeOf.get(document.children(cluster, 'Model')[0]);
    return node ? [{ node, record: cluster.record }] : [];
  });
  document.job.spend('skin joints', clusters.length);
  return clusters.some(({ record }) => arrayOf(record, 'Indexes').length > 0) ? clusters : [];
}

/** Each point's heaviest weights, in no order. An unused entry names the cluster after the last. */
async function gatherByPoint(
  job: LoadJob,
  clusters: readonly Cluster[],
  pointCount: number,
): Promise<{ joints: Uint16Array; weights: Float32Array; invalid: number }> {
  const joints = new Uint16Array(pointCount * WIDTH).fill(clusters.length);
  const weights = new Float32Array(pointCount * WIDTH);
  let invalid = 0;
  const add = (
    cluster: number,
    points: FBXArrayValue,
    amounts: FBXArrayValue,
    start: number,
    end: number,
  ): void => {
    for (let entry = start; entry < end; entry++) {
      const point = points[entry];
      const weight = Math.fround(amounts[entry]);
      if (weight === 0) continue;
      if (
        !(weight > 0 && weight < Infinity) ||
        !(Number.isInteger(point) && point >= 0 && point < pointCount)
      ) {
        invalid++;
        continue;
      }
      let lightest = point * WIDTH;
      for (let at = lightest + 1; at < (point + 1) * WIDTH; at++)
        if (weights[at] < weights[lightest]) lightest = at;
      if (weight <= weights[lightest]) continue;
      joints[lightest] = cluster;
      weights[lightest] = weight;
    }
  };
  for (const [cluster, { record }] of clusters.entries()) {
    const [points, amounts] = [arrayOf(record, 'Indexes'), arrayOf(record, 'Weights')];
    await job.inRanges(points.length, POINTS_PER_RANGE, (start, end) =>
      add(cluster, points, amounts, start, end),
    );
  }
  return { joints, weights, invalid };
}
