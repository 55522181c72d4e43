// Skins every vertex for the first record of a palette, with the functions that drawing uses.

struct Vertex {
  position: vec3f,
  morphFirst: u32,
  weights: vec4f,
  // Four 16-bit values.
  joints: vec2u,
  morphCount: u32,
  // The same for all.
  record: u32,
}

@group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
@group(0) @binding(1) var<storage, read> phalanxMorphs: array<vec4f>;
@group(0) @binding(2) var<storage, read> vertices: array<Vertex>;
@group(0) @binding(3) var<storage, read_write> positions: array<f32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= arrayLength(&vertices)) {
    return;
  }
  let source = vertices[invocation.x];
  let joints = (source.joints.xxyy >> vec4u(0, 16, 0, 16)) & vec4u(0xffff);
  let record = source.record;
  let morphed = phalanxMorph(record, vec2u(source.morphFirst, source.morphCount), PhalanxVertex(source.position, vec3f()));
  let position = phalanxPlace(record, vec3f(), phalanxSkin(record, joints, source.weights, morphed)).position;
  for (var axis = 0u; axis < 3; axis++) {
    positions[invocation.x * 3 + axis] = position[axis];
  }
}
