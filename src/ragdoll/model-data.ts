// In: a ragdoll's model. Out: the uniform that shaders/ragdoll/model.wgsl declares.
import { vec3d } from '../common/math/index.js';
import { Vec4Writer } from '../bake/rig/vec4-writer.js';
import { MAX_BODIES, type RagdollBody, type RagdollLimit, type RagdollModel } from './model.js';

const REST_BODY_WORDS = 20;
const NO_LIMIT: RagdollLimit = {
  parentFrame: [0, 0, 0, 1],
  bodyFrame: [0, 0, 0, 1],
  twist: 0,
  swing: [0, 0],
};

/** Model space, at rest. */
export function centerOf({ start, end }: RagdollBody): Float64Array {
  return vec3d.lerp([...start], [...end], 0.5);
}

export function packModel({ bodies }: RagdollModel): Uint32Array<ArrayBuffer> {
  const out = new Vec4Writer().integers([bodies.length, 0, 0, 0]);
  for (const body of bodies) {
    const center = centerOf(body);
    const { parentFrame, bodyFrame, swing, twist } = body.limit ?? NO_LIMIT;
    out.floats(vec3d.subtract(center, [...body.pivot])).integers([body.parent]);
    out.floats([...vec3d.subtract([...body.end], center), body.radius]);
    out.floats([...parentFrame, ...bodyFrame, ...swing, twist, body.mass]);
  }
  const words = new Uint32Array(4 + MAX_BODIES * REST_BODY_WORDS);
  words.set(out.words);
  return words;
}
