// The cameras and shadow maps of this pose. src/gpu/views.ts writes them.
struct View {
  // A column per plane, with a unit normal that points inward.
  planes: array<mat3x4f, 2>,
  eye: vec3f,
  // The share of the screen's height that one metre covers, at one metre if `isPerspective`. 0 for a shadow.
  zoom: f32,
  // What rounding `eye` to 32 bits lost.
  eyeRemainder: vec3f,
  isPerspective: u32,
}

@group(0) @binding(0) var<uniform> views: array<View, MAX_VIEWS>;

const MIN_SCREEN_SIZE = 1e-9;

struct Sight {
  // A bit per view that sees the character's bounding sphere. With no views, one view sees everyone.
  seenBy: u32,
  // The character's largest share of any camera's height. FULL_SIZE without a camera.
  screenSize: f32,
}

fn sightOf(transform: WorldTransform) -> Sight {
  if (frame.viewCount == 0) {
    return Sight(1, FULL_SIZE);
  }
  let centre = transform.position + transform.remainder;
  // Far from the origin, the plane test itself is only this exact, in whatever order it is summed.
  let radius = frame.boundsRadius * abs(transform.scale) + length(centre) * 1e-6;
  var seenBy = 0u;
  var zoom = -1.0;
  var index = 0u;
  loop {
    let view = views[index];
    let insets = min(vec4f(centre, 1) * view.planes[0], vec4f(centre, 1) * view.planes[1]);
    seenBy |= u32(all(insets >= vec3f(-radius))) << index;
    let fromEye = phalanxSubtractPositions(transform.position, view.eye) + (transform.remainder - view.eyeRemainder);
    let away = select(1, max(length(fromEye), 1e-6), view.isPerspective != 0);
    zoom = select(zoom, max(zoom, view.zoom / away), view.zoom > 0);
    index++;
    if (index >= frame.viewCount) {
      break;
    }
  }
  return Sight(seenBy, select(max(frame.size * abs(transform.scale) * zoom, MIN_SCREEN_SIZE), FULL_SIZE, zoom < 0));
}
