// In: the gait rows that a simulation steps. Out: the same in the table that poses read. Any upload may overwrite that
// table with the CPU's late copy, so this runs before each use of it.
@group(0) @binding(0) var<storage, read> simulatedGaits: array<GaitRow>;
@group(0) @binding(1) var<storage, read_write> gaitRows: array<GaitRow>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  if (simulatedTransforms[row].owner == OWNER_CPU) {
    return;
  }
  var gait = simulatedGaits[row];
  // The clip set is always the CPU's.
  gait.strides = (gaitRows[row].strides & ~STRIDE_MASK) | (gait.strides & STRIDE_MASK);
  gaitRows[row] = gait;
}
