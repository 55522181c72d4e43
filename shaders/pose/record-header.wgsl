// In: a world transform and an appearance. Out: a palette record's header, and its entries in the draw lists.

// A row has the tint less one, the user data, the hidden parts, and then the outfit. All are zero by default.
@group(0) @binding(0) var<storage, read> appearances: array<vec4f>;

fn loadAppearance(entry: u32) -> vec4f {
  if (frame.hasAppearances == 0) {
    return vec4f();
  }
  return appearances[row * (3 + frame.recordStride - frame.outfitAt) + entry];
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  countDrawLists(invocation.x);
  if (!beginHeader(invocation.x)) {
    return;
  }
  let transform = currentTransform(row);
  storeAffine(record, transformMatrix(transform));
  palette[record + RECORD_REMAINDER] = vec4f(transform.remainder, f32(visible.character - 1));

  palette[record + RECORD_TINT] = loadAppearance(0) + 1;
  palette[record + RECORD_USER_DATA] = loadAppearance(1);
  palette[record + RECORD_HIDDEN_PARTS] = loadAppearance(2);
  for (var at = frame.outfitAt; at < frame.recordStride; at++) {
    palette[record + at] = loadAppearance(3 + at - frame.outfitAt);
  }

  addToDrawLists();
}
