// In: every character's visibility record. Out: the record after one dispatch of culling. `classify` is from
// classify.wgsl in the first dispatch, and does nothing in the others. `cullStep` is from the file that names the kernel.
@group(0) @binding(0) var<storage, read_write> visibility: array<VisibilityRecord>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginRow(invocation.x)) {
    visibility[row] = cullStep(classify(visibility[row]), characterPage.first + row);
  }
}
