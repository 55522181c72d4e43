// The sun, its shadows, the sky and the fog, and tone mapping. See scene-uniform.ts.

struct Scene {
  // Without jitter, for motion vectors.
  steady: mat4x4f,
  previous: mat4x4f,
  cascades: array<mat4x4f, 4>,
  // Metres per texel of each cascade.
  texelSizes: vec4f,
  eye: vec3f,
  isPerspective: f32,
  // From the middle of the picture to its edges, one metre ahead.
  right: vec3f,
  jitterX: f32,
  up: vec3f,
  jitterY: f32,
  forward: vec3f,
  cascadeCount: f32,
  toSun: vec3f,
  fogDensity: f32,
  sunlight: vec3f,
  exposure: f32,
  zenith: vec3f,
  toneMapping: f32,
  horizon: vec3f,
  ambient: f32,
  bounce: vec3f,
  hasBackground: f32,
  background: vec4f,
  groundColor: vec3f,
  hasGround: f32,
  // Where the origin lies in the ground's pattern.
  tileShift: vec2f,
  tileSize: f32,
  groundHeight: f32,
  terrainCorner: vec3f,
  encodesSrgb: f32,
}

struct Surface {
  position: vec3f,
  // Unit length. `normal` is after the normal map.
  normal: vec3f,
  faceNormal: vec3f,
  color: vec3f,
  metallic: f32,
  roughness: f32,
}

struct Pixel {
  @location(0) color: vec4f,
  @location(1) motion: vec2f,
}

@group(0) @binding(1) var<uniform> scene: Scene;
@group(0) @binding(2) var shadowMap: texture_depth_2d_array;
@group(0) @binding(3) var shadowSampler: sampler_comparison;

override HAS_SHADOWS = true;

const CASCADE_BLEND = 0.12;

fn unit(vector: vec3f) -> vec3f {
  return vector * inverseSqrt(max(dot(vector, vector), 1e-36));
}

// A tent filter three texels wide, from four bilinear comparisons.
fn filteredShadow(place: vec3f, cascade: i32) -> f32 {
  let size = vec2f(textureDimensions(shadowMap));
  let texel = (place.xy * vec2f(0.5, -0.5) + 0.5) * size + 0.5;
  let part = fract(texel);
  let lowWeight = 3 - 2 * part;
  let highWeight = 1 + 2 * part;
  let low = (floor(texel) - 1.5 + (2 - part) / lowWeight) / size;
  let high = (floor(texel) + 0.5 + part / highWeight) / size;
  let taps = vec4f(
    textureSampleCompareLevel(shadowMap, shadowSampler, low, cascade, place.z),
    textureSampleCompareLevel(shadowMap, shadowSampler, vec2f(high.x, low.y), cascade, place.z),
    textureSampleCompareLevel(shadowMap, shadowSampler, vec2f(low.x, high.y), cascade, place.z),
    textureSampleCompareLevel(shadowMap, shadowSampler, high, cascade, place.z),
  );
  return dot(taps, vec4f(vec2f(lowWeight.x, highWeight.x) * lowWeight.y, vec2f(lowWeight.x, highWeight.x) * highWeight.y)) / 16;
}

// From the finest cascade that holds the point. Each fades into the next at its rim, and the last into light.
fn sunVisibility(position: vec3f, normal: vec3f) -> f32 {
  if (!HAS_SHADOWS) {
    return 1;
  }
  let slant = length(cross(normal, scene.toSun));
  var shade = 0.0;
  var remaining = 1.0;
  for (var cascade = 0; cascade < i32(scene.cascadeCount) && remaining > 0; cascade++) {
    let lifted = position + (normal * slant * 1.6 + scene.toSun * 0.7) * scene.texelSizes[cascade];
    let place = (scene.cascades[cascade] * vec4f(lifted, 1)).xyz;
    let share = saturate((0.99 - max(abs(place.x), abs(place.y))) / CASCADE_BLEND) * f32(place.z < 1) * remaining;
    if (share > 0) {
      shade += (1 - filteredShadow(place, cascade)) * share;
      remaining -= share;
    }
  }
  return 1 - shade;
}

// The sky without the sun's disc. Below the horizon it stays the horizon's colour.
fn skyColor(direction: vec3f) -> vec3f {
  let low = 1 - saturate(direction.y);
  let nearSun = saturate(dot(direction, scene.toSun));
  let halo = nearSun * nearSun * nearSun * nearSun;
  return mix(scene.zenith, scene.horizon, low * low * low * low) + scene.sunlight * 0.05 * halo * halo;
}

// What a surface gathers from sky and ground around a direction. `spread` is 1 for a matte surface.
fn surroundings(direction: vec3f, spread: f32) -> vec3f {
  let low = 1 - saturate(direction.y);
  let sky = mix(scene.zenith, scene.horizon, mix(low * low, 0.55, spread));
  return mix(scene.bounce, sky, saturate(0.5 + 0.5 * direction.y / max(spread, 0.08))) * scene.ambient;
}

fn towardEye(position: vec3f) -> vec3f {
  return select(-scene.forward, unit(scene.eye - position), scene.isPerspective != 0);
}

// Lambert and GGX. Sunlight of 1 makes a white matte surface that faces it 1.
fn shade(surface: Surface) -> vec3f {
  let toEye = towardEye(surface.position);
  let facing = max(dot(surface.normal, toEye), 1e-3);
  let diffuse = surface.color * (1 - surface.metallic);
  let headOn = mix(vec3f(0.04), surface.color, surface.metallic);
  let spread = max(surface.roughness * surface.roughness, 0.004);

  let rim = max(vec3f(1 - surface.roughness), headOn);
  let mirrored = mix(headOn, rim, pow(max(1 - facing, 1e-4), 5));
  var light = diffuse * surroundings(surface.normal, 1) + mirrored * surroundings(reflect(-toEye, surface.normal), spread);

  let lit = dot(surface.normal, scene.toSun);
  if (lit > 0) {
    let halfway = unit(toEye + scene.toSun);
    let aligned = saturate(dot(surface.normal, halfway));
    let lobe = spread / (aligned * aligned * (spread * spread - 1) + 1);
    let unmasked = 0.5 / mix(2 * lit * facing, lit + facing, spread);
    let fresnel = mix(headOn, vec3f(1), pow(max(1 - dot(toEye, halfway), 1e-4), 5));
    light += (diffuse + fresnel * lobe * lobe * unmasked) * scene.sunlight * lit * sunVisibility(surface.position, surface.faceNormal);
  }
  return light;
}

fn throughFog(light: vec3f, position: vec3f) -> vec3f {
  let depth = distance(position, scene.eye) * scene.fogDensity;
  return mix(skyColor(-towardEye(position)), light, exp(-depth * sqrt(depth)));
}

// Leaves colours as they are up to a knee, then rolls bright ones off towards white.
fn rollOff(light: vec3f) -> vec3f {
  const KNEE = 0.7;
  let peak = max(max(light.r, light.g), max(light.b, KNEE));
  let over = peak - KNEE;
  let rolled = KNEE + (1 - KNEE) * over / (over + 1 - KNEE);
  let lost = 0.15 * (peak - rolled);
  return mix(light * rolled / peak, vec3f(rolled), lost / (1 + lost));
}

fn encode(linear: vec3f) -> vec3f {
  let curved = select(1.055 * pow(max(linear, vec3f(1e-6)), vec3f(1 / 2.4)) - 0.055, linear * 12.92, linear < vec3f(0.0031308));
  return select(linear, curved, scene.encodesSrgb != 0);
}

fn toneMap(light: vec3f) -> vec3f {
  let exposed = light * scene.exposure;
  return encode(select(exposed, rollOff(exposed), scene.toneMapping != 0));
}

// In texture coordinates, from where the point was to where it is. A w of 0 is a point at infinity.
fn motionOf(now: vec4f, before: vec4f) -> vec2f {
  let to = scene.steady * now;
  let past = scene.previous * before;
  return select(vec2f(0), (to.xy / max(to.w, 1e-6) - past.xy / max(past.w, 1e-6)) * vec2f(0.5, -0.5), past.w > 1e-6);
}
