// What is drawn beside the crowds: the sky with the flat ground, a heightfield, and debug lines.

struct BackdropFragment {
  @builtin(position) clip: vec4f,
  @location(0) screen: vec2f,
}

struct Ray {
  start: vec3f,
  direction: vec3f,
}

struct TerrainFragment {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
}

struct LineFragment {
  @builtin(position) clip: vec4f,
  @location(0) color: vec3f,
}

// A chequer of -1 and 1, averaged over the pixel so that it fades with distance instead of flickering.
fn tiles(position: vec3f) -> f32 {
  let place = (position.xz + scene.tileShift) / max(scene.tileSize, 1e-6);
  let width = max(fwidth(place), vec2f(1e-3));
  let wave = 2 * (abs(fract((place - width / 2) / 2) - 0.5) - abs(fract((place + width / 2) / 2) - 0.5)) / width;
  return select(0, clamp(wave.x * wave.y, -1, 1), scene.tileSize > 0);
}

fn groundLight(position: vec3f, normal: vec3f, tile: f32) -> vec3f {
  var light = surroundings(normal, 1);
  let lit = dot(normal, scene.toSun);
  if (lit > 0) {
    light += scene.sunlight * lit * sunVisibility(position, normal);
  }
  return throughFog(light * scene.groundColor * (1 + 0.045 * tile), position);
}

// The ray through a point of the screen. Its direction is not of unit length.
fn rayAt(screen: vec2f) -> Ray {
  let aside = scene.right * screen.x + scene.up * screen.y;
  return Ray(scene.eye + aside * (1 - scene.isPerspective), scene.forward + aside * scene.isPerspective);
}

// A plane's depth is linear across the screen. It is negative, and so clipped, above the horizon.
fn groundDepth(screen: vec2f) -> f32 {
  let ray = rayAt(screen);
  // Homogeneous, so that a ray may be level or point up.
  let hit = vec4f(ray.direction * (ray.start.y - scene.groundHeight), 0) - vec4f(ray.start, 1) * ray.direction.y;
  let clip = view.viewProjection * hit;
  return select(-1, clip.z / max(clip.w, 1e-6), scene.hasGround != 0 && clip.w > 1e-6);
}

// Two triangles that each cover the screen: one at the depth of the flat ground, and one behind everything.
// The fragment shader sets no depth, so the GPU can skip the pixels that are already covered.
@vertex
fn coverScreen(@builtin(vertex_index) index: u32) -> BackdropFragment {
  let corner = index % 3;
  let clip = vec2f(vec2u(corner & 1, corner >> 1)) * 4 - 1;
  let screen = clip - vec2f(scene.jitterX, scene.jitterY);
  return BackdropFragment(vec4f(clip, select(0, groundDepth(screen), index < 3), 1), screen);
}

// The flat ground is ray-cast, so it has no edge and no large triangles to lose precision in.
@fragment
fn shadeBackdrop(fragment: BackdropFragment) -> Pixel {
  let ray = rayAt(fragment.screen);
  let direction = unit(ray.direction);
  let above = ray.start.y - scene.groundHeight;
  let hit = vec4f(ray.start + direction * above / max(-direction.y, 1e-6), 1);
  let tile = tiles(hit.xyz);
  if (scene.hasGround != 0 && above > 0 && direction.y < -1e-6) {
    let color = vec4f(toneMap(groundLight(hit.xyz, vec3f(0, 1, 0), tile)), 1);
    return Pixel(color, motionOf(hit, hit));
  }

  let disc = smoothstep(0.9996, 0.9999, dot(direction, scene.toSun));
  var color = vec4f(toneMap(skyColor(direction) + scene.sunlight * disc * 8), 1);
  if (scene.hasBackground != 0) {
    color = vec4f(encode(scene.background.rgb), 1) * scene.background.a;
  }
  return Pixel(color, motionOf(vec4f(direction, 0), vec4f(direction, 0)));
}

// `offset` is from the heightfield's corner.
@vertex
fn placeTerrain(@location(0) offset: vec3f, @location(1) normal: vec3f) -> TerrainFragment {
  let position = scene.terrainCorner + offset;
  return TerrainFragment(view.viewProjection * vec4f(position, 1), position, normal);
}

@fragment
fn shadeTerrain(fragment: TerrainFragment) -> Pixel {
  let light = groundLight(fragment.position, unit(fragment.normal), tiles(fragment.position));
  let place = vec4f(fragment.position, 1);
  return Pixel(vec4f(toneMap(light), 1), motionOf(place, place));
}

@vertex
fn placeLine(@location(0) position: vec3f, @location(1) color: vec3f) -> LineFragment {
  return LineFragment(view.viewProjection * vec4f(position, 1), color);
}

@fragment
fn shadeLine(fragment: LineFragment) -> Pixel {
  return Pixel(vec4f(encode(fragment.color), 1), vec2f(0));
}
