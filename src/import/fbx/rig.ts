// Chooses which nodes become joints, names them, and gives their transforms in metres with +Y up.
import type { JointOptions } from '../../assets/create-skeleton.js';
import { quatd, vec3d } from '../../common/math/index.js';
import { uniqueNames } from '../../common/unique-names.js';
import type { LoadJob } from '../load-job.js';
import type { FbxDocument, FbxObject } from './document.js';
import { nodeMotion, type Motion } from './node-motion.js';
import {
  findScaleJoints,
  inheritsNormally,
  isComponentwise,
  isUniform,
  TotalScales,
} from './scale-inheritance.js';
import { isBone, isCameraOrLight, type SceneNode } from './scene.js';
import type { Settings } from './settings.js';
import { AT_REST, combine, constant, signalsOf, type PropertySignals } from './signal.js';
import type { Take } from './takes.js';

export interface RigNode {
  readonly joint: string;
  /** The joint that has the node's whole matrix, and so its vertices: its scale joint if it has one, or else `joint`. */
  readonly scaledJoint: string;
  /** The length of one unit of the node's own space in the joint's space. */
  readonly metres: number;
}

export interface JointMotion extends Motion {
  readonly name: string;
  readonly parent: string | undefined;
}

const TRANSFORM_PROPERTY = /^Lcl |^(Pre|Post)Rotation$|^(Rotation|Scaling)(Offset|Pivot)$/;
const ONE = constant([1, 1, 1]);

export const isTransformProperty = (property: string): boolean => TRANSFORM_PROPERTY.test(property);

export class Rig {
  private constructor(
    private readonly job: LoadJob,
    private readonly settings: Settings,
    /** Parents first. */
    readonly nodes: ReadonlyMap<SceneNode, RigNode>,
  ) {}

  /** `carriers` are the nodes that vertices follow. */
  static async choose(
    document: FbxDocument,
    settings: Settings,
    scene: readonly SceneNode[],
    carriers: ReadonlySet<SceneNode>,
    takes: readonly Take[],
  ): Promise<Rig> {
    const { job } = document;
    const chosen = chooseNodes(scene, carriers, takes);
    if (chosen.length === 0) throw job.error('invalid-file', 'its scene has no meshes or joints to animate.');
    job.check('joints', chosen.length);
    const poses = takes.map((take) => ({ signals: signalsOf(document, take), start: take.start }));
    const scaled = await findScaleJoints(job, chosen, [{ signals: AT_REST, start: 0 }, ...poses]);
    job.check('joints', chosen.length + scaled.size);

    // Bones have first claim to a name.
    const ranked = [...chosen.filter(isBone), ...chosen.filter((node) => !isBone(node))];
    const ownName = ({ object }: SceneNode): string => object.name || 'node';
    const names = uniqueNames([
      ...ranked.map(ownName),
      ...[...scaled].map((node) => `${ownName(node)}_Scale`),
    ]);
    const joints = new Map(ranked.map((node, index) => [node, names[index]]));
    const scaleJoints = new Map([...scaled].map((node, index) => [node, names[ranked.length + index]]));
    const nodes = new Map<SceneNode, RigNode>();
    for (const node of chosen) {
      const joint = joints.get(node)!;
      const metres = node.parent ? nodes.get(node.parent)!.metres : settings.metres * foldedScale(node);
      nodes.set(node, { joint, scaledJoint: scaleJoints.get(node) ?? joint, metres });
    }
    return new Rig(job, settings, nodes);
  }

  async restJoints(): Promise<JointOptions[]> {
    const joints: JointOptions[] = [];
    for await (const { name, parent, translation, rotation, scale } of this.motions(AT_REST)) {
      const joint = {
        name,
        parent,
        translation: translation.at(0),
        rotation: rotation.at(0),
        scale: scale.at(0),
      };
      if (![...joint.translation, ...joint.scale].every((value) => Number.isFinite(Math.fround(value))))
        throw this.job.damaged('a transform is too large for 32 bits');
      joints.push(joint);
      await this.job.pause();
    }
    return joints;
  }

  /** Each joint's transform in its parent joint's space, parents first. `prepare` is awaited before each node. */
  async *motions(
    signals: PropertySignals,
    prepare?: (object: FbxObject) => Promise<void>,
  ): AsyncGenerator<JointMotion> {
    const totals = new TotalScales(signals);
    for (const [node, { joint, scaledJoint }] of this.nodes) {
      await prepare?.(node.object);
      const hasScaleJoint = scaledJoint !== joint;
      if (!inheritsNormally(node) || !node.children.every(inheritsNormally)) totals.add(node);
      const own = nodeMotion(node, signals);
      const local = hasScaleJoint ? { ...own, scale: ONE } : own;
      const parent = node.parent && this.nodes.get(node.parent)!;
      if (inheritsNormally(node)) {
        yield { name: joint, parent: parent?.scaledJoint, ...this.convert(node, local) };
      } else {
        yield {
          name: joint,
          parent: parent!.joint,
          ...this.convert(node, this.compensate(node, local, totals)),
        };
      }
      if (hasScaleJoint) {
        const [translation, rotation] = [constant([0, 0, 0]), constant([0, 0, 0, 1])];
        yield { name: scaledJoint, parent: joint, translation, rotation, scale: totals.of(node) };
      }
    }
  }

  /** For a node that does not inherit scale normally, the transform that has the same effect in a skeleton. */
  private compensate(node: SceneNode, local: Motion, totals: TotalScales): Motion {
    const hasScaleJoint = (other: SceneNode): boolean =>
      this.nodes.get(other)!.scaledJoint !== this.nodes.get(other)!.joint;
    const parentScale = totals.of(node.parent!);
    const scale = hasScaleJoint(node) ? ONE : totals.of(node);
    if (hasScaleJoint(node.parent!)) {
      const translation = combine([local.translation, parentScale], (t, s) =>
        vec3d.multiply(t, s, [0, 0, 0]),
      );
      return { ...local, translation, scale };
    }
    if (isComponentwise(node) && !hasScaleJoint(node)) return local;
    return {
      ...local,
      scale: combine([scale, parentScale], (own, other) => own.map((value, i) => value / other[i])),
    };
  }

  /** From the file's units to metres. A root also turns from the file's axes to ours. */
  private convert(node: SceneNode, { translation, rotation, scale }: Motion): Motion {
    const times = (factor: number) => (vector: number[]) => vector.map((value) => value * factor);
    if (node.parent)
      return { translation: combine([translation], times(this.nodes.get(node)!.metres)), rotation, scale };
    const { metres, handedness, rotation: axes } = this.settings;
    return {
      translation: combine([translation], (t) =>
        times(metres * handedness)(vec3d.transformQuat(t, axes, [0, 0, 0])),
      ),
      rotation: combine([rotation], (q) => quatd.multiply(axes, q, [0, 0, 0, 0])),
      scale: combine([scale], times(handedness / foldedScale(node))),
    };
  }
}

/**
 * The part of a root's scale that is moved into the lengths below it. Exporters convert units by scaling the armature, by
 * 100 in Blender's case, and whatever is attached to a joint would inherit that.
 */
function foldedScale(root: SceneNode): number {
  const { scale } = root.transform;
  return !isBone(root) && scale[0] > 0 && isUniform(scale) ? scale[0] : 1;
}

function chooseNodes(
  scene: readonly SceneNode[],
  carriers: ReadonlySet<SceneNode>,
  takes: readonly Take[],
): SceneNode[] {
  const kept = new Set<SceneNode | undefined>();
  const keepWithAncestors = (start: SceneNode): void => {
    for (let node: SceneNode | undefined = start; node && !kept.has(node); node = node.parent) kept.add(node);
  };
  const moved = new Set(
    takes.flatMap(({ properties }) =>
      [...properties].flatMap(([object, byName]) =>
        [...byName.keys()].some(isTransformProperty) ? [object] : [],
      ),
    ),
  );
  const isEmpty = (node: SceneNode): boolean => node.object.type !== 'Mesh' && !isCameraOrLight(node);
  for (const node of scene) {
    if (isBone(node) || carriers.has(node) || (isEmpty(node) && moved.has(node.object)))
      keepWithAncestors(node);
  }
  // Empty nodes under the rig are sockets. A scene of nothing else is a bare skeleton.
  const isBare = kept.size === 0;
  const underRig = new Set<SceneNode | undefined>();
  for (const node of scene) {
    if (!isBare && !kept.has(node) && !underRig.has(node.parent)) continue;
    underRig.add(node);
    if (isEmpty(node)) keepWithAncestors(node);
  }
  return scene.filter((node) => kept.has(node));
}
