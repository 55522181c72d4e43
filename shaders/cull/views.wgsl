// The cameras and shadow maps of this pose. src/gpu/views.ts writes them.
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

const MIN_SCREEN_SIZE = 1e-9;

// A bit per view that sees the character's bounding sphere. With no views, one view sees everyone.
fn viewsThatSee(transform: WorldTransform) -> u32 {
  let centre = transform.position + transform.remainder;
  // Far from the origin, the plane test itself is only this exact, in whatever order it is summed.
  let radius = frame.boundsRadius * abs(transform.scale) + length(centre) * 1e-6;
  var seenBy = u32(frame.viewCount == 0);
  for (var view = 0u; view < frame.viewCount; view++) {
    var inset = 0.0;
    for (var plane = 0; plane < 6; plane++) {
      inset = min(inset, dot(views[view].planes[plane], vec4f(centre, 1)));
    }
    seenBy |= u32(inset >= -radius) << view;
  }
  return seenBy;
}

// The character's largest share of any camera's height. FULL_SIZE without a camera.
fn screenSizeOf(transform: WorldTransform) -> f32 {
  var screenSize = -1.0;
  for (var view = 0u; view < frame.viewCount; view++) {
    if (views[view].zoom > 0) {
      let fromEye = phalanxSubtractPositions(transform.position, views[view].eye)
        + (transform.remainder - views[view].eyeRemainder);
      let away = select(1, max(length(fromEye), 1e-6), views[view].isPerspective != 0);
      screenSize = max(screenSize, frame.size * abs(transform.scale) * views[view].zoom / away);
    }
  }
  return select(max(screenSize, MIN_SCREEN_SIZE), FULL_SIZE, screenSize < 0);
}
