// The transform that the controller has uploaded. The layout is TRANSFORM in src/blend-list/layout.ts.
struct CpuTransform {
  position: vec3f,
  scale: f32,
  rotation: vec4f,
  remainder: vec3f,
  stamp: u32,
}

@group(0) @binding(0) var<storage, read> transforms: array<CpuTransform>;

// The controller may skip ticks of root motion, so the transform is extrapolated from its last tick.
fn cpuTransform(row: u32) -> WorldTransform {
  let stored = transforms[row];
  let velocity = vec3f(
    blendListFloat(row, BLEND_LIST_VELOCITY),
    blendListFloat(row, BLEND_LIST_VELOCITY + 1),
    blendListFloat(row, BLEND_LIST_VELOCITY + 2),
  );
  let transform = WorldTransform(stored.position, stored.scale, stored.rotation, stored.remainder, 0);
  return extrapolate(transform, stored.stamp, velocity, blendListFloat(row, BLEND_LIST_YAW_RATE));
}
