// Culling, first stage, an invocation per character. Out: the views that see it, and its size on screen.

struct View {
  // Unit normals point inward.
  planes: array<vec4f, 6>,
  eye: vec3f,
  // The share of the screen's height that one metre covers, at one metre if `isPerspective`. 0 for a shadow.
  zoom: f32,
  // What rounding `eye` to 32 bits lost.
  eyeRemainder: vec3f,
  isPerspective: u32,
}

@group(0) @binding(0) var<uniform> views: array<View, MAX_VIEWS>;
@group(0) @binding(1) var<uniform> characterPage: Page;
@group(0) @binding(2) var<storage, read_write> sightings: array<Sighting>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  let row = invocation.x;
  let character = characterPage.first + row;
  if (row >= characterPage.capacity || character >= frame.characterCount) {
    return;
  }
  let placement = currentPlacement(row);
  let centre = placement.position + placement.remainder;
  let scale = abs(placement.scale);
  // Far from the origin, the plane test itself is only this exact, in whatever order it is summed.
  let radius = frame.boundsRadius * scale + length(centre) * 1e-6;

  var seenBy = u32(frame.viewCount == 0);
  var screenSize = -1.0;
  for (var view = 0u; view < frame.viewCount; view++) {
    var inset = 0.0;
    for (var plane = 0; plane < 6; plane++) {
      inset = min(inset, dot(views[view].planes[plane], vec4f(centre, 1)));
    }
    seenBy |= u32(inset >= -radius) << view;
    if (views[view].zoom > 0) {
      let fromEye = phalanxSubtractPositions(placement.position, views[view].eye)
        + (placement.remainder - views[view].eyeRemainder);
      let away = select(1, max(length(fromEye), 1e-6), views[view].isPerspective != 0);
      screenSize = max(screenSize, frame.size * scale * views[view].zoom / away);
    }
  }
  if (frame.hasLinks != 0) {
    if (links[row].carrier != 0) {
      seenBy = sightings[row].lists & VIEW_BITS;
      screenSize = select(sightings[row].screenSize * frame.size * scale, -1, sightings[row].screenSize < 0);
    }
    seenBy = select(seenBy, 0, links[row].isHidden != 0);
  }
  screenSize = select(max(screenSize, 1e-9), FULL_SIZE, screenSize < 0);
  if ((blendListWord(row, BLEND_LIST_COUNT) & ALIVE) == 0) {
    seenBy = 0;
  }

  sightings[row].lists = seenBy | (sightings[row].lists & ~VIEW_BITS);
  sightings[row].screenSize = screenSize;
  if (seenBy != 0 && frame.isRationed != 0) {
    atomicAdd(&tally.histogram[priority(screenSize, character)][tenure(sightings[row].slot)], 1);
  }
}
