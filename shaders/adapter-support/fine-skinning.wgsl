// In: a vertex and a record. Out: the vertex in model space, from eight influences or by dual quaternions.
// It needs `drawing.wgsl`. For eight, src/adapter-support/packed-attributes.ts packs two influences into each component.

fn phalanxFirstFourWeights(packed: vec4f) -> vec4f {
  return vec4f(vec4u(packed) & vec4u(4095)) / 4095;
}

fn phalanxLastFourWeights(packed: vec4f) -> vec4f {
  return vec4f(vec4u(packed) >> vec4u(12)) / 4095;
}

fn phalanxSkinEight(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let pose = phalanxPose(record);
  let first = phalanxFirstFourWeights(weights);
  let last = phalanxLastFourWeights(weights);
  var rows = mat3x4f();
  for (var i = 0; i < 4; i++) {
    if (first[i] != 0) {
      rows += phalanxMatrix(pose, joints[i] & 0xffff) * first[i];
    }
    if (last[i] != 0) {
      rows += phalanxMatrix(pose, joints[i] >> 16) * last[i];
    }
  }
  return phalanxTransform(rows, vertex);
}

fn phalanxSkinDual(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  return phalanxFinishDual(phalanxAddDuals(mat4x4f(), phalanxPose(record), joints, weights, vertex));
}

fn phalanxSkinDualEight(record: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let pose = phalanxPose(record);
  let sums = phalanxAddDuals(mat4x4f(), pose, joints & vec4u(0xffff), phalanxFirstFourWeights(weights), vertex);
  return phalanxFinishDual(phalanxAddDuals(sums, pose, joints >> vec4u(16), phalanxLastFourWeights(weights), vertex));
}

// Dual-quaternion linear blending (Kavan et al. 2008), in a frame whose origin is the vertex. There a joint's translation is
// simply where that joint alone puts the vertex, so scale needs no step of its own.
//
// The columns of `sums` are the real part, the dual part, the normal with each joint's rotation undone, and the heaviest joint's rotation.
fn phalanxAddDuals(sums: mat4x4f, pose: u32, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> mat4x4f {
  var added = sums;
  for (var i = 0; i < 4; i++) {
    if (weights[i] != 0) {
      let rows = phalanxMatrix(pose, joints[i]);
      let moved = phalanxTransform(rows, vertex);
      let q = phalanxRotationOf(rows);
      added[3] = select(added[3], q, all(added[3] == vec4f()));
      let weighted = q * select(weights[i], -weights[i], dot(q, added[3]) < 0);
      added[0] += weighted;
      added[1] += vec4f(moved.position * weighted.w + cross(moved.position, weighted.xyz), -dot(moved.position, weighted.xyz));
      added[2] += vec4f(phalanxRotate(vec4f(-q.xyz, q.w), moved.normal) * weights[i], 0);
    }
  }
  return added;
}

fn phalanxFinishDual(sums: mat4x4f) -> PhalanxVertex {
  let scale = inverseSqrt(dot(sums[0], sums[0]));
  let real = sums[0] * scale;
  let dual = sums[1] * scale;
  let position = dual.xyz * real.w - real.xyz * dual.w + cross(real.xyz, dual.xyz);
  return PhalanxVertex(position, phalanxRotate(real, sums[2].xyz));
}

fn phalanxRotate(q: vec4f, v: vec3f) -> vec3f {
  return v + 2 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

// The unit quaternion of a matrix's first two axes, made square. A joint with no size has no rotation.
fn phalanxRotationOf(rows: mat3x4f) -> vec4f {
  let axes = transpose(rows);
  let across = cross(axes[0], axes[1]);
  if (dot(across, across) < 1e-30) {
    return vec4f(0, 0, 0, 1);
  }
  let x = normalize(axes[0]);
  let z = normalize(across);
  let y = cross(z, x);
  // Each is the quaternion times four of one of its components. The largest loses the least.
  var q = vec4f(y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z);
  q = phalanxLonger(q, vec4f(1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y));
  q = phalanxLonger(q, vec4f(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z));
  q = phalanxLonger(q, vec4f(z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x));
  return normalize(q);
}

fn phalanxLonger(a: vec4f, b: vec4f) -> vec4f {
  return select(a, b, dot(b, b) > dot(a, a));
}
