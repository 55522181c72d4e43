// One invocation per draw. In: a page's draw lists. Out: the arguments of each indexed indirect draw.

struct Draw {
  indexCount: u32,
  firstIndex: u32,
  // The word of `lists` that holds the number of instances. NO_LIST if the last pose made no list for the draw.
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
  var instanceCount = 0u;
  if (draw.countAt != NO_LIST) {
    instanceCount = lists[draw.countAt];
  }
  drawArguments[invocation.x] = array(draw.indexCount, instanceCount, draw.firstIndex, 0, 0);
}
