// Both versions' springs, as unbranched chains over one list of colliders.
import type { Vrm, VrmCollider, VrmSpring, VrmSpringJoint } from '../../assets/vrm.js';
import { vec3d } from '../../common/math/index.js';
import type { GltfJson } from '../gltf/gltf-json.js';
import type { Rig } from '../gltf/rig.js';
import { depthFirst, nodeLabel, type Scene } from '../gltf/scene.js';
import type { SpringBone, Vector, Vrm0 } from './schema.js';

type Springs = Pick<Vrm, 'springs' | 'colliders'>;
type Reference = number | undefined;

/** VRM 0.x gives a chain's last bone a tail of this length, in line with the bone before. */
const TAIL_METRES = 0.07;

/** Every node that VRM 0.x springs and colliders use. A listed bone includes all its descendants. */
export function springNodes0(scene: Scene, { secondaryAnimation }: Vrm0): Reference[] {
  const { boneGroups, colliderGroups } = secondaryAnimation;
  const swinging = new Set(boneGroups.flatMap(({ bones }) => bones));
  for (const node of scene.order) if (swinging.has(scene.parents[node])) swinging.add(node);
  return [...swinging, ...boneGroups.map(({ center }) => center), ...colliderGroups.map(({ node }) => node)];
}

export function springNodes1({ colliders, springs }: SpringBone): Reference[] {
  return [
    ...colliders.map(({ node }) => node),
    ...springs.flatMap(({ center, joints }) => [center, ...joints.map(({ node }) => node)]),
  ];
}

export class SpringReader {
  private readonly colliders: VrmCollider[] = [];
  private readonly chains: { root: number; spring: VrmSpring }[] = [];
  private readonly swinging = new Set<number>();
  /** Per node: its index in depth-first order, and the index after its last descendant. */
  private readonly ranks: Int32Array;
  private readonly ends: Int32Array;

  constructor(
    private readonly json: GltfJson,
    private readonly scene: Scene,
    private readonly rig: Rig,
  ) {
    this.ranks = new Int32Array(scene.order.length);
    this.ends = new Int32Array(scene.order.length);
    for (let rank = scene.order.length - 1; rank >= 0; rank--) {
      const node = scene.order[rank];
      this.ranks[node] = rank;
      this.ends[node] = this.ends[scene.children[node].at(-1) ?? -1] ?? rank + 1;
    }
  }

  async read0({ secondaryAnimation }: Vrm0): Promise<Springs> {
    const { children } = this.scene;
    const groups = secondaryAnimation.colliderGroups.map(({ node, colliders }) =>
      // 0.x writes its own vectors in Unity's left-handed space.
      colliders.map(({ offset: { x, y, z }, radius }) =>
        this.addCollider(node, (joint) => ({
          joint,
          shape: 'sphere',
          offset: [x, y, 0 - z],
          radius,
          inside: false,
        })),
      ),
    );
    for (const group of secondaryAnimation.boneGroups) {
      const { x, y, z } = group.gravityDir;
      const settings = {
        stiffness: group.stiffiness,
        drag: group.dragForce,
        gravity: group.gravityPower,
        gravityDirection: [0 - x, y, z] as const,
        radius: group.hitRadius,
      };
      const shared = {
        name: group.comment,
        center: this.nameOf(group.center),
        colliders: this.collidersOf(groups, group.colliderGroups),
      };
      for (const bone of group.bones) {
        if (!this.json.has('nodes', bone) || this.swinging.has(bone)) continue;
        const subtree = depthFirst(children, [bone]);
        this.json.job.spend('spring joints and collider references', subtree.length);
        // A bone swings towards its first child. Each other child starts a chain of its own.
        for (const root of subtree) {
          if (this.swinging.has(root)) continue;
          const nodes = [root];
          for (let node = root; children[node].length > 0 && !this.swinging.has(node);)
            nodes.push((node = children[node][0]));
          const last = nodes.at(-1)!;
          const tail = this.swinging.has(last) ? undefined : this.tailOf(last);
          this.addChain(
            nodes,
            nodes.map(() => settings),
            { ...shared, tail },
          );
        }
        await this.json.job.pause();
      }
    }
    return this.result();
  }

  async read1({ colliders, colliderGroups, springs }: SpringBone): Promise<Springs> {
    const indices = colliders.map(({ node, shape, extensions }) => {
      const extended = extensions.VRMC_springBone_extended_collider.shape;
      const { sphere, capsule, plane } = Object.values(extended).some(Boolean) ? extended : shape;
      return this.addCollider(node, (joint) => {
        if (sphere) return { joint, shape: 'sphere', ...sphere };
        if (capsule) return { joint, shape: 'capsule', ...capsule };
        return (
          plane && {
            joint,
            shape: 'plane',
            offset: plane.offset,
            normal: scaledTo(1, plane.normal, [0, 0, 1]),
          }
        );
      });
    });
    const groups = colliderGroups.map((group) => group.colliders.map((collider) => indices[collider ?? -1]));
    for (const spring of springs) {
      const nodes: number[] = [];
      const settings: Omit<VrmSpringJoint, 'joint'>[] = [];
      for (const { node, stiffness, dragForce, gravityPower, gravityDir, hitRadius } of spring.joints) {
        const previous = nodes.at(-1);
        if (previous !== undefined && this.swinging.has(previous)) {
          this.json.job.warn(
            `The ${nodeLabel(this.json, previous)} is in two springs. The second one ends there.`,
          );
          break;
        }
        if (!this.json.has('nodes', node) || (previous !== undefined && !this.isBelow(node, previous))) {
          this.json.job.warn('A spring joint that is missing, or not below the one before it, was left out.');
          continue;
        }
        nodes.push(node);
        settings.push({
          stiffness,
          drag: dragForce,
          gravity: gravityPower,
          gravityDirection: gravityDir,
          radius: hitRadius,
        });
      }
      if (nodes.length < 2) continue;
      this.addChain(nodes, settings, {
        name: spring.name,
        center: this.nameOf(spring.center),
        colliders: this.collidersOf(groups, spring.colliderGroups),
      });
      await this.json.job.pause();
    }
    return this.result();
  }

  private result(): Springs {
    const chains = this.chains.sort((a, b) => this.ranks[a.root] - this.ranks[b.root]);
    return { colliders: this.colliders, springs: chains.map(({ spring }) => spring) };
  }

  private nameOf(node: Reference): string | undefined {
    return this.rig.jointNames.get(node ?? -1);
  }

  private isBelow(node: number, ancestor: number): boolean {
    return this.ranks[node] > this.ranks[ancestor] && this.ranks[node] < this.ends[ancestor];
  }

  private tailOf(node: number): Vector {
    const { matrix, translation } = this.json.get('nodes', node);
    return scaledTo(TAIL_METRES, matrix?.slice(12, 15) ?? translation, [0, TAIL_METRES, 0]);
  }

  private addChain(
    nodes: number[],
    settings: Omit<VrmSpringJoint, 'joint'>[],
    rest: Omit<VrmSpring, 'joints'>,
  ): void {
    this.json.job.spend('spring joints and collider references', nodes.length + rest.colliders.length);
    for (const node of rest.tail ? nodes : nodes.slice(0, -1)) this.swinging.add(node);
    const joints = nodes.map((node, link) => ({ joint: this.nameOf(node)!, ...settings[link] }));
    this.chains.push({ root: nodes[0], spring: { ...rest, joints } });
  }

  /** Returns the collider's index. */
  private addCollider(node: Reference, build: (joint: string) => VrmCollider | undefined): Reference {
    const joint = this.nameOf(node);
    const collider = joint === undefined ? undefined : build(joint);
    if (collider) return this.colliders.push(collider) - 1;
    this.json.job.warn('A collider with no node or no shape was left out.');
    return undefined;
  }

  private collidersOf(groups: readonly Reference[][], wanted: readonly Reference[]): number[] {
    const listed = [...new Set(wanted)].flatMap((group) => groups[group ?? -1] ?? []);
    this.json.job.spend('spring joints and collider references', listed.length);
    return [...new Set(listed)].filter((collider) => collider !== undefined);
  }
}

function scaledTo(length: number, vector: ArrayLike<number>, fallback: Vector): Vector {
  const scale = length / vec3d.length(Array.from(vector));
  return Number.isFinite(scale) ? [vector[0] * scale, vector[1] * scale, vector[2] * scale] : fallback;
}
