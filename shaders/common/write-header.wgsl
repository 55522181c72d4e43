// In: a character's world transform and appearance. Out: a header in `palette`.

// A row has the columns in use, with the tint less one, and then the outfit. All are zero by default.
@group(0) @binding(0) var<storage, read> appearances: array<vec4f>;

// `row` is the character's row in its page, and `slot` its slot in the crowd.
fn storeRecordHeader(record: u32, pose: u32, row: u32, slot: u32) {
  let transform = currentTransform(row);
  let columns = frame.headerColumns;
  // Bit 30 differs from bit 29, so the word is a normal float: no GPU may flush it or take it for a NaN.
  let word = pose | columns | (~(columns << 1) & (1u << 30));
  palette[record] = vec4f(transform.position, bitcast<f32>(word));
  palette[record + 1] = vec4f(transform.remainder, f32(slot));
  var at = record + 3;
  if ((columns & COLUMN_MATRIX) == 0) {
    palette[record + 2] = transform.rotation * sqrt(transform.scale / dot(transform.rotation, transform.rotation));
  } else {
    storeAffine(record + 2, transformMatrix(transform));
    at += 2;
  }

  let columnCount = countOneBits(columns & ~COLUMN_MATRIX);
  let first = row * frame.appearanceStride;
  for (var column = 0u; column < columnCount; column++) {
    palette[at + column] = appearances[first + column] + f32(column == 0 && (columns & COLUMN_TINT) != 0);
  }
  for (var index = 0u; index < frame.outfitLength; index++) {
    palette[record - 1 - index] = select(vec4f(), appearances[first + columnCount + index], frame.appearanceStride != 0);
  }
}
