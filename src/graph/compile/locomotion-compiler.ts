// How the compiler hands `locomotion` nodes to src/locomotion, which only their users download.
import type { NodeOf } from '../graph.js';
import type { Node } from '../nodes/node.js';
import type { ClipInstance, ClipRequest } from '../runtime/clip-instance.js';

/** Added to the request of every clip in a node's idle. */
export type IdleOverrides = Pick<ClipRequest, 'rootMotion' | 'inPlace' | 'isMuted'>;

export interface LocomotionScope {
  readonly path: string;
  buildIdle(overrides: IdleOverrides): Node;
  /** Adds a request for a gait, and returns the library's answer to it. */
  addClip(request: ClipRequest): ClipInstance;
}

export interface LocomotionCompiler {
  buildNode(node: NodeOf<'locomotion'>, scope: LocomotionScope): Node;
  /** Called last. Returns the node that takes the place of the graph's root. */
  wrapRoot(root: Node): Node;
}
