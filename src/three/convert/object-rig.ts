// In: an Object3D tree. Out: a skeleton, and a map from three.js's objects to its joints and morphs.
import { DetachedBindMode, Matrix4, Quaternion, Vector3 } from 'three/webgpu';
import type { Bone, Mesh, Object3D, SkinnedMesh } from 'three/webgpu';
import { PhalanxError } from '../../common/errors.js';
import { uniqueNames } from '../../common/unique-names.js';
import { createSkeleton, type JointOptions, type MorphOptions, type Skeleton } from '../../index.js';

const IDENTITY = new Matrix4();

export const isMesh = (node: Object3D): node is Mesh => (node as Mesh).isMesh === true;
export const isSkinned = (node: Object3D): node is SkinnedMesh =>
  (node as SkinnedMesh).isSkinnedMesh === true;

/** three.js's loaders strip dots, colons and spaces from names, and keep the file's own in `userData`. */
export function nameInFile({ name, userData }: Object3D): string {
  const original = userData.name ?? userData.originalName;
  return typeof original === 'string' && original !== '' ? original : name;
}

function localMatrix(node: Object3D): Matrix4 {
  if (node.matrixAutoUpdate) node.updateMatrix();
  return node.matrix;
}

function isNearly(matrix: Matrix4, other: Matrix4): boolean {
  return matrix.elements.every((value, i) => Math.abs(value - other.elements[i]) < 1e-6);
}

export class ObjectRig {
  readonly skeleton: Skeleton;
  private readonly joints: JointOptions[] = [];
  /** A node has more than one joint where a detached mesh shows its bones in another place. */
  private readonly jointsByNode = new Map<Object3D, number[]>();
  private readonly detachedJoints = new Map<SkinnedMesh, Map<Object3D, number>>();
  private readonly firstMorphs = new Map<Object3D, number>();

  /** @param animated Nodes that some track moves. */
  constructor(
    name: string,
    private readonly root: Object3D,
    readonly meshes: readonly Mesh[],
    private readonly animated: ReadonlySet<Object3D>,
  ) {
    const skinned = meshes.filter(isSkinned);
    const needed = new Set<Object3D>(animated);
    for (const mesh of meshes) if (!isSkinned(mesh) || this.isElsewhere(mesh)) needed.add(this.ownerOf(mesh));
    for (const mesh of skinned) for (const bone of mesh.skeleton.bones) needed.add(bone);
    const wrappers = new Set(skinned.map((mesh) => this.ownerOf(mesh)));
    // Empty nodes stay, since props are attached to them.
    root.traverse((node) => {
      const isSocket = node.children.length === 0 && node.type === 'Object3D' && !wrappers.has(node);
      if (isSocket || (node as Bone).isBone) needed.add(node);
    });

    const own = this.addTree(needed.size > 0 ? needed : new Set([root]), -1);
    for (const mesh of skinned.filter((each) => this.isElsewhere(each))) {
      const unbind = mesh.bindMatrix.clone().invert();
      const anchor = this.addJoint(`${nameInFile(mesh)} bind`, own.get(this.ownerOf(mesh)) as number, unbind);
      this.detachedJoints.set(mesh, this.addTree(new Set(mesh.skeleton.bones), anchor));
    }
    const names = uniqueNames(this.joints.map((joint) => joint.name));
    const joints = this.joints.map((joint, index) => ({ ...joint, name: names[index] }));
    this.skeleton = createSkeleton({ name, joints, morphs: this.listMorphs() });
  }

  /** The node that stands for a mesh. GLTFLoader makes a node of several materials into a group of meshes. */
  ownerOf(mesh: Object3D): Object3D {
    const { parent } = mesh;
    const isPrimitive =
      mesh !== this.root &&
      parent?.type === 'Group' &&
      parent.userData.name !== undefined &&
      mesh.userData.name === undefined &&
      !this.animated.has(mesh) &&
      isNearly(localMatrix(mesh), IDENTITY);
    return isPrimitive ? parent : mesh;
  }

  jointsOf(node: Object3D): readonly number[] {
    return this.jointsByNode.get(node) ?? [];
  }

  skinJoints(mesh: SkinnedMesh): number[] {
    const copies = this.detachedJoints.get(mesh);
    return mesh.skeleton.bones.map((bone) => copies?.get(bone) ?? this.jointsOf(bone)[0]);
  }

  /** The index of a mesh's first morph in the skeleton. */
  firstMorphOf(mesh: Object3D): number | undefined {
    return this.firstMorphs.get(this.ownerOf(mesh));
  }

  /** From a node's space to the space of the root's parent, which is the character's model space. */
  modelMatrix(node: Object3D): Matrix4 {
    const matrix = new Matrix4();
    for (const each of this.lineage(node)) matrix.multiply(localMatrix(each));
    return matrix;
  }

  /** Whether a mesh is drawn away from its bones, as only the detached bind mode allows. */
  private isElsewhere(mesh: SkinnedMesh): boolean {
    if (mesh.bindMode !== DetachedBindMode) return false;
    return !isNearly(this.modelMatrix(mesh), mesh.bindMatrix) || this.animated.has(mesh);
  }

  /** From the root down to the node. */
  private lineage(node: Object3D): Object3D[] {
    const line = [node];
    for (let each = node; each !== this.root; line.push(each)) {
      if (!each.parent) {
        throw new PhalanxError(
          'invalid-argument',
          `characterFromObject: bone "${node.name}" is not under the given object. Pass an ancestor of both the ` +
            'meshes and their bones, such as gltf.scene, and copy one with SkeletonUtils.clone.',
        );
      }
      each = each.parent;
    }
    return line.reverse();
  }

  /** Adds joints for some nodes and their ancestors, in the tree's order. A root that does nothing is left out. */
  private addTree(nodes: ReadonlySet<Object3D>, parent: number): Map<Object3D, number> {
    const kept = new Set([...nodes].flatMap((node) => this.lineage(node)));
    const { root } = this;
    if (!nodes.has(root) && !this.animated.has(root) && isNearly(localMatrix(root), IDENTITY))
      kept.delete(root);
    const added = new Map<Object3D, number>();
    root.traverse((node) => {
      if (!kept.has(node)) return;
      const above = added.get(node.parent as Object3D) ?? parent;
      const joint = this.addJoint(nameInFile(node), above, node.matrixAutoUpdate ? node : node.matrix);
      added.set(node, joint);
      this.jointsByNode.set(node, [...this.jointsOf(node), joint]);
    });
    return added;
  }

  private addJoint(name: string, parent: number, rest: Object3D | Matrix4): number {
    const { position, quaternion, scale } =
      'position' in rest
        ? rest
        : { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
    if (!('position' in rest)) rest.decompose(position, quaternion, scale);
    this.joints.push({
      name: name || `node_${this.joints.length}`,
      parent,
      translation: position.toArray(),
      rotation: quaternion.toArray(),
      scale: scale.toArray(),
    });
    return this.joints.length - 1;
  }

  private listMorphs(): MorphOptions[] {
    const morphs: MorphOptions[] = [];
    for (const mesh of this.meshes) {
      const owner = this.ownerOf(mesh);
      if (!mesh.morphTargetInfluences?.length || this.firstMorphs.has(owner)) continue;
      this.firstMorphs.set(owner, morphs.length);
      const names = new Map(Object.entries(mesh.morphTargetDictionary ?? {}).map(([name, at]) => [at, name]));
      mesh.morphTargetInfluences.forEach((weight, index) =>
        morphs.push({ name: names.get(index) ?? String(index), node: nameInFile(owner), weight }),
      );
    }
    return morphs;
  }
}
