import { Object3D } from 'three/webgpu';
import type * as THREE from 'three/webgpu';
import type { JointTracker } from '../adapter-support/joint-tracker.js';
import type { SceneCrowd } from '../adapter-support/scene-crowd.js';
import { drawOnGpuJoint, type GpuJointSource } from './gpu-joint.js';

/** An object whose matrix is a joint's, as the CPU knows it. */
export class Follower extends Object3D {
  constructor(private readonly tracker: JointTracker) {
    super();
  }

  override updateMatrix(): void {
    const matrix = this.tracker.read();
    if (matrix) this.matrix.fromArray(matrix).decompose(this.position, this.quaternion, this.scale);
    else this.visible = false;
    this.matrixWorldNeedsUpdate = true;
  }
}

/** A follower whose descendants are drawn on the GPU's joint. */
export class GpuFollower extends Follower {
  private readonly joint: GpuJointSource;
  /** For each descendant that is drawn, the function that makes it an ordinary object again. */
  private readonly adopted = new Map<THREE.Object3D, () => void>();

  constructor(tracker: JointTracker, source: SceneCrowd) {
    super(tracker);
    this.joint = { follower: this, find: () => source.gpuJoint(tracker) };
    this.addEventListener('added', () => source.gpuTrackers.add(tracker));
    this.addEventListener('removed', () => {
      source.gpuTrackers.delete(tracker);
      this.releaseAllBut(new Set());
    });
  }

  override updateMatrixWorld(force?: boolean): void {
    super.updateMatrixWorld(force);
    // No event tells of a change deep in the tree, or of a new material.
    const drawn = new Set<THREE.Object3D>();
    if (this.parent) this.traverse((node) => void ('material' in node && drawn.add(node)));
    this.releaseAllBut(drawn);
    for (const node of drawn) this.adopted.set(node, drawOnGpuJoint(node as THREE.Mesh, this.joint));
  }

  private releaseAllBut(kept: ReadonlySet<THREE.Object3D>): void {
    for (const [node, release] of this.adopted) {
      if (kept.has(node)) continue;
      release();
      this.adopted.delete(node);
    }
  }
}
