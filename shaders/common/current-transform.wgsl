// The transform that culling and drawing use. Most crowds have no table of world transforms, and use the CPU's.
// The table has a WorldTransform for each row, or else one float: see simulate/keep-lifts.wgsl.
@group(0) @binding(0) var<storage, read> worldTransforms: array<vec4f>;

fn currentTransform(row: u32) -> WorldTransform {
  if (frame.hasWorldTransforms != 0) {
    let stored = mat3x4f(worldTransforms[row * 3], worldTransforms[row * 3 + 1], worldTransforms[row * 3 + 2]);
    return WorldTransform(stored[0].xyz, stored[0].w, stored[1], stored[2].xyz, stored[2].w);
  }
  var transform = cpuTransform(row);
  if (frame.hasLifts != 0) {
    transform.remainder.y += worldTransforms[row >> 2][row & 3];
  }
  return transform;
}
