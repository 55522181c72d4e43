// In: a placement and an appearance. Out: a palette record's header, and its place in the draw lists.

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
  if (!beginJob(invocation.x)) {
    return;
  }
  let placement = currentPlacement(row);
  storeAffine(record, affineFromParts(placement.position, placement.rotation, vec3f(placement.scale)));
  palette[record + RECORD_REMAINDER] = vec4f(placement.remainder, f32(posed.character - 1));

  var appearance = AppearanceRow();
  if (frame.hasAppearance != 0) {
    appearance = appearances[row];
  }
  palette[record + RECORD_TINT] = appearance.tintLessOne + 1;
  palette[record + RECORD_USER_DATA] = appearance.userData;
  palette[record + RECORD_HIDDEN_PARTS] = appearance.hiddenParts;

  for (var views = posed.lists & VIEW_BITS; views != 0; views &= views - 1) {
    let list = firstTrailingBit(views) * frame.levelCount + (posed.lists >> LEVEL_SHIFT);
    drawLists.records[list * palettePage.capacity + atomicAdd(&drawLists.counts[list], 1)] = record;
  }
}
