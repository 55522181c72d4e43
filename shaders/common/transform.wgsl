// Where a character stands now. The row's layout is PLACEMENT in src/blend-list/layout.ts.
struct PlacementRow {
  position: vec3f,
  scale: f32,
  rotation: vec4f,
  remainder: vec3f,
  stamp: u32,
}

@group(0) @binding(0) var<storage, read> transforms: array<PlacementRow>;

// Carries the root on from the character's last tick. The travel joins the remainder, which is small.
fn currentPlacement(row: u32) -> PlacementRow {
  var placement = transforms[row];
  let elapsed = secondsSince(placement.stamp);
  placement.remainder += elapsed * vec3f(
    blendListFloat(row, BLEND_LIST_VELOCITY),
    blendListFloat(row, BLEND_LIST_VELOCITY + 1),
    blendListFloat(row, BLEND_LIST_VELOCITY + 2),
  );
  let turn = quatFromAxisAngle(vec3f(0, 1, 0), elapsed * blendListFloat(row, BLEND_LIST_TURN_RATE));
  placement.rotation = quatMultiply(turn, placement.rotation);
  return placement;
}
