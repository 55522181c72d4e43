// For a large crowd that the GPU only lifts onto the ground. In: one page of world transforms, in memory that the next
// page reuses. Out: how far each is above the CPU's transform, which is all that current-transform.wgsl needs.
@group(0) @binding(0) var<storage, read> worldTransforms: array<WorldTransform>;
@group(0) @binding(1) var<storage, read_write> rows: array<f32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginRow(invocation.x)) {
    let moved = worldTransforms[row];
    let original = cpuTransform(row);
    rows[row] = (phalanxSubtractPositions(moved.position, original.position) + (moved.remainder - original.remainder)).y;
  }
}
