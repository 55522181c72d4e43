// What a crowd's ragdolls have in common: a RagdollModel, as src/ragdoll/model-data.ts packs it. Model space, at rest.
struct RestBody {
  // The centre of mass, from the pivot.
  center: vec3f,
  // NO_BODY for the first body.
  parent: u32,
  // From the centre to the centre of one of the capsule's caps.
  halfAxis: vec3f,
  radius: f32,
  // See RagdollLimit.
  parentFrame: vec4f,
  bodyFrame: vec4f,
  swing: vec2f,
  twist: f32,
  mass: f32,
}

struct RagdollModel {
  bodyCount: u32,
  @align(16) bodies: array<RestBody, MAX_BODIES>,
}

const NO_BODY = 0xffffffffu;

@group(0) @binding(0) var<uniform> ragdollModel: RagdollModel;
