// The inputs of a kernel that visits a page's draw lists: an invocation per instance, and a row of workgroups per list.

const MAX_LISTS = 128u;
const WORKGROUP_SIZE = 128u;

struct DrawList {
  countAt: u32,
  recordsAt: u32,
}

@group(0) @binding(0) var<storage, read> lists: array<DrawList>;
@group(0) @binding(1) var<storage, read> listWords: array<u32>;
@group(0) @binding(2) var<storage, read> phalanxPalette: array<vec4f>;
// Never read. The contract's WGSL needs the name.
@group(1) @binding(0) var<storage, read> phalanxMorphs: array<vec4f>;

fn lengthOf(list: u32) -> u32 {
  return listWords[lists[list].countAt];
}

fn recordAt(list: u32, instance: u32) -> u32 {
  return listWords[lists[list].recordsAt + instance];
}
