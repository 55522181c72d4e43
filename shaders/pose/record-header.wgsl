// In: a world transform and an appearance. Out: a palette record's header, and its entries in the draw lists.

// All zero by default.
struct AppearanceRow {
  tintLessOne: vec4f,
  userData: vec4f,
  hiddenParts: vec4f,
}

struct DrawLists {
  counts: array<atomic<u32>, MAX_LISTS>,
  // Per view and mesh LOD, palettePage.capacity records.
  records: array<u32>,
}

@group(0) @binding(0) var<storage, read> appearances: array<AppearanceRow>;
@group(0) @binding(1) var<storage, read_write> drawLists: DrawLists;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginHeader(invocation.x)) {
    return;
  }
  let transform = currentTransform(row);
  storeAffine(record, transformMatrix(transform));
  palette[record + RECORD_REMAINDER] = vec4f(transform.remainder, f32(visible.character - 1));

  var appearance = AppearanceRow();
  if (frame.hasAppearances != 0) {
    appearance = appearances[row];
  }
  palette[record + RECORD_TINT] = appearance.tintLessOne + 1;
  palette[record + RECORD_USER_DATA] = appearance.userData;
  palette[record + RECORD_HIDDEN_PARTS] = appearance.hiddenParts;

  for (var views = visible.flags & VIEW_BITS; views != 0; views &= views - 1) {
    let list = firstTrailingBit(views) * frame.levelCount + meshLevelOf(visible.flags);
    drawLists.records[list * palettePage.capacity + atomicAdd(&drawLists.counts[list], 1)] = record;
  }
}
