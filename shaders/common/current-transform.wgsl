// The transform that culling and drawing use. Most crowds have no table of world transforms, and use the CPU's.
@group(0) @binding(0) var<storage, read> worldTransforms: array<WorldTransform>;

fn currentTransform(row: u32) -> WorldTransform {
  if (frame.hasWorldTransforms != 0) {
    return worldTransforms[row];
  }
  return cpuTransform(row);
}
