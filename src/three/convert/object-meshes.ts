// In: a three.js mesh. Out: a Phalanx mesh for each of its materials.
import { DoubleSide, Matrix4, Vector3 } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import {
  createMesh,
  type Material,
  type MaterialInput,
  type Mesh,
  type MeshOptions,
  type Skin,
} from '../../index.js';
import { setOriginal } from '../original-materials.js';
import { isSkinned, nameInFile, type ObjectRig } from './object-rig.js';

type Attribute = THREE.BufferAttribute | THREE.InterleavedBufferAttribute;

const KEPT_ATTRIBUTES = ['position', 'normal', 'uv', 'color', 'skinIndex', 'skinWeight'];

export class MeshConverter {
  /** Meshes that share a skin or a material here share its matrices or its draw call later. */
  private readonly skins = new Map<string, Skin>();
  private readonly materials = new Map<string, Material>();

  constructor(
    private readonly rig: ObjectRig,
    private readonly warnings: Set<string>,
  ) {}

  convert(mesh: THREE.Mesh): Mesh[] {
    const { geometry, material } = mesh;
    const whole = { start: 0, count: Infinity, materialIndex: 0 };
    const materials = [material].flat();
    const { start, count } = geometry.drawRange;
    const end = Math.min(start + count, (geometry.index ?? geometry.attributes.position).count);
    // FBX files come with a group for every run of triangles, so one material may have hundreds.
    const cornersByMaterial = new Map<THREE.Material, number[]>();
    for (const group of Array.isArray(material) ? geometry.groups : [whole]) {
      const own = materials[group.materialIndex ?? 0];
      const groupEnd = Math.min(group.start + group.count, end);
      for (let at = Math.max(group.start, start); own?.visible && at + 3 <= groupEnd; at += 3) {
        if (!cornersByMaterial.has(own)) cornersByMaterial.set(own, []);
        const corners = [at, at + 1, at + 2].map((corner) => geometry.index?.getX(corner) ?? corner);
        cornersByMaterial.get(own)?.push(...corners);
      }
    }
    const lost = Object.keys(geometry.attributes).filter(
      (name) => ![...KEPT_ATTRIBUTES, 'tangent'].includes(name),
    );
    if (lost.length > 0)
      this.warnings.add(`Mesh "${mesh.name}": left out the attributes ${lost.join(', ')}.`);
    return [...cornersByMaterial].map(([own, corners]) => {
      const built = this.buildMesh(mesh, corners, materialOptions(own));
      return { ...built, material: this.shareMaterial(built.material, own, opposesUvs(geometry, corners)) };
    });
  }

  private buildMesh(mesh: THREE.Mesh, corners: number[], material: MaterialInput): Mesh {
    const { geometry } = mesh;
    const { position, normal, uv, color } = geometry.attributes;
    const { vertices, indices } = shareVertices(geometry, corners);
    // three.js reverses the winding of a mirrored mesh's triangles as it draws them.
    if (this.rig.modelMatrix(mesh).determinant() < 0) indices.reverse();
    const offsets = (target: Attribute, base: Attribute): Float32Array => {
      const values = gather(target, vertices, 3);
      if (!geometry.morphTargetsRelative)
        gather(base, vertices, 3).forEach((value, i) => (values[i] -= value));
      return values;
    };
    const firstMorph = this.rig.firstMorphOf(mesh);
    const { position: positionTargets = [], normal: normalTargets = [] } = geometry.morphAttributes;
    return createMesh({
      skeleton: this.rig.skeleton,
      name: nameInFile(this.rig.ownerOf(mesh)) || 'mesh',
      positions: gather(position, vertices, 3),
      normals: normal && gather(normal, vertices, 3),
      uvs: uv && gather(uv, vertices, 2),
      colors: color && gather(color, vertices, color.itemSize),
      indices,
      material,
      morphTargets: (firstMorph === undefined ? [] : positionTargets).map((target, index) => ({
        morph: (firstMorph as number) + index,
        positions: offsets(target, position),
        normals: normal && normalTargets[index] && offsets(normalTargets[index], normal),
      })),
      ...this.bind(mesh, vertices),
    });
  }

  private bind(mesh: THREE.Mesh, vertices: readonly number[]): Partial<MeshOptions> {
    if (!isSkinned(mesh)) return { joint: this.rig.jointsOf(this.rig.ownerOf(mesh))[0] };
    const { skinIndex, skinWeight } = mesh.geometry.attributes;
    const skin = this.skinOf(mesh);
    const [joints, weights] = [gather(skinIndex, vertices, 4), gather(skinWeight, vertices, 4)];
    for (let at = 0; at < weights.length; at += 4) {
      for (let i = at; i < at + 4; i++) {
        if (!(weights[i] > 0 && joints[i] < skin.joints.length)) joints[i] = weights[i] = 0;
      }
      if (weights.subarray(at, at + 4).some((weight) => weight > 0)) continue;
      weights[at] = 1;
      this.warnings.add(`Mesh "${mesh.name}": vertices with no weight follow the first bone.`);
    }
    return { joints, weights, skin };
  }

  private skinOf(mesh: THREE.SkinnedMesh): Skin {
    const joints = Uint32Array.from(this.rig.skinJoints(mesh));
    const inverseBinds = Float32Array.from(
      mesh.skeleton.boneInverses.flatMap(
        (inverse) => new Matrix4().multiplyMatrices(inverse, mesh.bindMatrix).elements,
      ),
    );
    const key = `${joints} ${inverseBinds}`;
    if (!this.skins.has(key)) this.skins.set(key, { joints, inverseBinds });
    return this.skins.get(key) as Skin;
  }

  /** The first material that was converted from `original`. The three.js adapter draws with the original. */
  private shareMaterial(converted: Material, original: THREE.Material, flipsGreen: boolean): Material {
    const key = `${original.uuid} ${flipsGreen}`;
    const known = this.materials.get(key);
    if (known) return known;
    setOriginal(converted, { material: original, flipsGreen });
    this.materials.set(key, converted);
    return converted;
  }
}

/** The properties of a three.js material that other renderers can use. */
function materialOptions(material: THREE.Material): MaterialInput {
  const { color, metalness, roughness } = material as Partial<THREE.MeshStandardMaterial>;
  const unit = (value: number | undefined): number | undefined => value && Math.min(Math.max(value, 0), 1);
  return {
    name: material.name,
    baseColor: [...(color?.toArray() ?? [1, 1, 1]), material.opacity],
    metallic: unit(metalness),
    roughness: unit(roughness),
    doubleSided: material.side === DoubleSide,
  };
}

/** Whether most bitangents point the way that v falls, as glTF's do. False without tangents. */
function opposesUvs({ attributes }: THREE.BufferGeometry, corners: readonly number[]): boolean {
  const { position, normal, tangent, uv } = attributes;
  if (!tangent || !normal || !uv) return false;
  const read = (attribute: Attribute, vertex: number): Vector3 =>
    new Vector3().fromBufferAttribute(attribute, vertex);
  let votes = 0;
  for (let at = 0; at < corners.length; at += 3) {
    const [a, b, c] = corners.slice(at, at + 3);
    const [ab, ac] = [b, c].map((vertex) => read(position, vertex).sub(read(position, a)));
    const [uB, uC] = [b, c].map((vertex) => uv.getX(vertex) - uv.getX(a));
    const [vB, vC] = [b, c].map((vertex) => uv.getY(vertex) - uv.getY(a));
    const alongV = ac.multiplyScalar(uB).addScaledVector(ab, -uC);
    const bitangent = read(normal, a).cross(read(tangent, a));
    votes += Math.sign(bitangent.dot(alongV) * tangent.getW(a) * (uB * vC - uC * vB));
  }
  return votes < 0;
}

/** Undoes interleaving and quantisation. */
function gather(attribute: Attribute, vertices: readonly number[], width: number): Float32Array {
  const values = new Float32Array(vertices.length * width);
  const known = Math.min(width, attribute.itemSize);
  vertices.forEach((vertex, index) => {
    for (let i = 0; i < known; i++) values[index * width + i] = attribute.getComponent(vertex, i);
  });
  return values;
}

/** The vertices that some corners use. Without an index, as from FBXLoader, equal vertices are merged. */
function shareVertices(
  geometry: THREE.BufferGeometry,
  corners: readonly number[],
): { vertices: number[]; indices: number[] } {
  const attributes = [
    ...KEPT_ATTRIBUTES.flatMap((name) => geometry.attributes[name] ?? []),
    ...(geometry.morphAttributes.position ?? []),
  ];
  const content = (vertex: number): string =>
    attributes.map((attribute) => gather(attribute, [vertex], attribute.itemSize)).join();
  const vertices: number[] = [];
  const newIndices = new Map<number | string, number>();
  const indices = corners.map((vertex) => {
    const key = geometry.index ? vertex : content(vertex);
    if (!newIndices.has(key)) newIndices.set(key, vertices.push(vertex) - 1);
    return newIndices.get(key) as number;
  });
  return { vertices, indices };
}
