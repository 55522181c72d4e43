// In: the list that intend.wgsl has added to. Out: its length, the workgroups of find-waypoints.wgsl, and a new count.
struct DueCounts {
  count: u32,
  added: u32,
}

@group(0) @binding(0) var<storage, read_write> dueList: DueCounts;
@group(0) @binding(1) var<storage, read_write> dueWorkgroups: vec3u;

@compute @workgroup_size(1)
fn main() {
  let count = dueList.added;
  dueList = DueCounts(count, 0u);
  dueWorkgroups = vec3u((count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE, 1u, 1u);
}
