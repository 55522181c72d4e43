// The shader of docs/custom-rendering.md as released in 0.1. Users have copied it, so it must not be edited.

@group(0) @binding(0) var<storage, read> phalanxPalette: array<vec4f>; // page.palette
@group(0) @binding(1) var<storage, read> phalanxMorphs: array<vec4f>;  // vertexData.morphs
@group(0) @binding(2) var<storage, read> lists: array<u32>;            // page.lists
@group(0) @binding(3) var<uniform> draw: Draw;

struct Draw { viewProjection: mat4x4f, origin: vec3f, recordsAt: u32 }

@vertex fn main(
  @builtin(instance_index) instance: u32,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) joints: vec4u,
  @location(3) weights: vec4f,
  @location(4) morphRange: vec2u,
) -> @builtin(position) vec4f {
  let record = lists[draw.recordsAt + instance];
  var vertex = phalanxMorph(record, morphRange, PhalanxVertex(position, normal));
  vertex = phalanxSkin(record, joints, weights, vertex);
  vertex = phalanxPlace(record, draw.origin, vertex);
  return draw.viewProjection * vec4f(vertex.position, 1);
}

@group(0) @binding(4) var<storage, read> phalanxPreviousPalette: array<vec4f>;

fn previousPosition(record: u32, morphRange: vec2u, joints: vec4u, weights: vec4f, vertex: PhalanxVertex) -> vec3f {
  let skinned = phalanxPreviousSkin(record, joints, weights, phalanxPreviousMorph(record, morphRange, vertex));
  return phalanxPreviousPlace(record, draw.origin, skinned).position;
}
