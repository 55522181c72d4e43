// One invocation per draw. In: a page's draw lists, or its part lists. Out: the arguments of each indexed indirect draw.

struct Draw {
  indexCount: u32,
  firstIndex: u32,
  // The word of `lists` that holds the number of instances. NO_LIST for a draw that is not in use.
  countAt: u32,
}

const NO_LIST = 0xffffffffu;

@group(0) @binding(0) var<storage, read> draws: array<Draw>;
@group(0) @binding(1) var<storage, read> lists: array<u32>;
@group(0) @binding(2) var<storage, read_write> drawArguments: array<array<u32, 5>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= arrayLength(&draws)) {
    return;
  }
  let draw = draws[invocation.x];
  var filled = array<u32, 5>();
  if (draw.countAt != NO_LIST) {
    filled = array<u32, 5>(draw.indexCount, lists[draw.countAt], draw.firstIndex, 0, 0);
  }
  drawArguments[invocation.x] = filled;
}
