// In: a batch's vertices and a draw list. Out: skinned, lit pixels, or a shadow cascade's depth.
// `PhalanxShape`, `PhalanxSurface` and their functions are the batch's own: see src/geometry/pack-batch.ts.

struct Material {
  baseColor: vec4f,
  emissive: vec3f,
  alphaCutoff: f32,
  metallic: f32,
  roughness: f32,
  normalScale: f32,
  isUnlit: f32,
  // 1 for each map that it has, in the order of the bindings.
  hasMap: vec4f,
  uvTransforms: array<mat2x4f, 4>,
}

// What a character's curves and outfit can change of its material.
struct Factors {
  baseColor: vec4f,
  emissive: vec3f,
  uvScale: vec2f,
  uvOffset: vec2f,
}

struct Fragment {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  // Zero where the mesh has none.
  // w is how far to bend it toward the eye.
  @location(1) normal: vec4f,
  @location(2) uv: vec2f,
  @location(3) color: vec4f,
  @location(4) previousPosition: vec3f,
}

struct ShadowFragment {
  @builtin(position) clip: vec4f,
  @location(0) uv: vec2f,
  @location(1) alpha: f32,
}

override HAS_MOTION = false;
override IS_CUT_OUT = false;
override IS_BLENDED = false;

@group(1) @binding(0) var<storage, read> phalanxPalette: array<vec4f>;
@group(1) @binding(1) var<storage, read> phalanxPreviousPalette: array<vec4f>;
@group(1) @binding(2) var<storage, read> phalanxMorphs: array<vec4f>;
@group(1) @binding(3) var<storage, read> phalanxLists: array<u32>;
@group(1) @binding(4) var<uniform> recordsAt: u32;

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var baseColorMap: texture_2d<f32>;
@group(2) @binding(2) var baseColorSampler: sampler;
@group(2) @binding(3) var metalRoughMap: texture_2d<f32>;
@group(2) @binding(4) var metalRoughSampler: sampler;
@group(2) @binding(5) var normalMap: texture_2d<f32>;
@group(2) @binding(6) var normalSampler: sampler;
@group(2) @binding(7) var emissiveMap: texture_2d<f32>;
@group(2) @binding(8) var emissiveSampler: sampler;

fn posed(record: u32, shape: PhalanxShape, normal: vec3f) -> PhalanxVertex {
  return phalanxPlace(record, view.origin, phalanxDeform(record, shape, normal));
}

fn tintedColor(record: u32, surface: PhalanxSurface) -> vec4f {
  return phalanxVertexColor(surface) * phalanxTint(record);
}

// A hidden part's corners all go to one point outside the picture.
fn toClip(record: u32, part: u32, position: vec3f) -> vec4f {
  return select(view.viewProjection * vec4f(position, 1), vec4f(2, 2, 2, 1), phalanxIsHidden(record, part));
}

fn mapUv(uv: vec2f, map: u32, factors: Factors) -> vec2f {
  return vec4f(uv, 1, 0) * material.uvTransforms[map] * factors.uvScale + factors.uvOffset;
}

fn materialFactors() -> Factors {
  return Factors(material.baseColor, material.emissive, vec2f(1), vec2f(0));
}

@vertex
fn placeVertex(shape: PhalanxShape, surface: PhalanxSurface, @builtin(instance_index) instance: u32) -> Fragment {
  return toFragment(phalanxRecord(recordsAt, shape.part, instance), shape, surface);
}

fn toFragment(record: u32, shape: PhalanxShape, surface: PhalanxSurface) -> Fragment {
  let placed = posed(record, shape, surface.normal);
  var previous = placed.position;
  if (HAS_MOTION) {
    previous = phalanxPreviousPlace(record, view.origin, phalanxPreviousDeform(record, shape, vec3f(0))).position;
  }
  let clip = toClip(record, shape.part, placed.position);
  let normal = vec4f(unit(placed.normal), phalanxNormalBend(surface));
  return Fragment(clip, placed.position, normal, phalanxUv(surface), tintedColor(record, surface), previous);
}

// No tangents are stored, so the frame comes from how position and uv change across the screen.
fn bumped(normal: vec3f, position: vec3f, uv: vec2f) -> vec3f {
  let bump = (textureSample(normalMap, normalSampler, uv).xyz * 2 - 1) * vec3f(vec2f(material.normalScale), 1);
  let uvRight = dpdx(uv);
  let uvDown = dpdy(uv);
  let side = sign(uvRight.x * uvDown.y - uvRight.y * uvDown.x);
  let alongU = (dpdx(position) * uvDown.y - dpdy(position) * uvRight.y) * side;
  let alongV = (dpdy(position) * uvRight.x - dpdx(position) * uvDown.x) * side;
  let tangent = unit(alongU - normal * dot(normal, alongU));
  let across = cross(normal, tangent);
  // Green points up the image, against v.
  return unit(tangent * bump.x - across * sign(dot(across, alongV)) * bump.y + normal * bump.z);
}

@fragment
fn shadeFragment(fragment: Fragment, @builtin(front_facing) isFront: bool) -> Pixel {
  return toPixel(fragment, isFront, materialFactors());
}

fn toPixel(fragment: Fragment, isFront: bool, factors: Factors) -> Pixel {
  var color = factors.baseColor * fragment.color;
  var metalRough = vec2f(material.metallic, material.roughness);
  var emissive = factors.emissive;
  let side = select(-1.0, 1.0, isFront);
  let flatNormal = cross(unit(dpdy(fragment.position)), unit(dpdx(fragment.position))) * side;
  let faceNormal = select(flatNormal, fragment.normal.xyz, any(fragment.normal.xyz != vec3f(0)));
  var normal = unit(faceNormal + towardEye(fragment.position) * fragment.normal.w * side);

  if (material.hasMap[0] != 0) {
    color *= textureSample(baseColorMap, baseColorSampler, mapUv(fragment.uv, 0, factors));
  }
  if (material.hasMap[1] != 0) {
    metalRough *= textureSample(metalRoughMap, metalRoughSampler, mapUv(fragment.uv, 1, factors)).bg;
  }
  if (material.hasMap[2] != 0) {
    normal = bumped(normal, fragment.position, mapUv(fragment.uv, 2, factors));
  }
  if (material.hasMap[3] != 0) {
    emissive *= textureSample(emissiveMap, emissiveSampler, mapUv(fragment.uv, 3, factors)).rgb;
  }
  if (IS_CUT_OUT && color.a < material.alphaCutoff) {
    discard;
  }

  var light = color.rgb;
  if (material.isUnlit == 0) {
    light = shade(Surface(fragment.position, normal * side, unit(faceNormal) * side, color.rgb, metalRough.x, metalRough.y));
  }
  var pixel = Pixel(vec4f(toneMap(throughFog(light + emissive, fragment.position)), select(1, saturate(color.a), IS_BLENDED)), vec2f(0));
  if (HAS_MOTION) {
    pixel.motion = motionOf(vec4f(fragment.position, 1), vec4f(fragment.previousPosition, 1));
  }
  return pixel;
}

fn shadowClip(record: u32, shape: PhalanxShape) -> vec4f {
  return toClip(record, shape.part, posed(record, shape, vec3f(0)).position);
}

// For a material that cuts nothing out of its shadow.
@vertex
fn placeSolidShadowVertex(shape: PhalanxShape, @builtin(instance_index) instance: u32) -> @builtin(position) vec4f {
  return shadowClip(phalanxRecord(recordsAt, shape.part, instance), shape);
}

@vertex
fn placeShadowVertex(shape: PhalanxShape, surface: PhalanxSurface, @builtin(instance_index) instance: u32) -> ShadowFragment {
  return toShadowFragment(phalanxRecord(recordsAt, shape.part, instance), shape, surface);
}

fn toShadowFragment(record: u32, shape: PhalanxShape, surface: PhalanxSurface) -> ShadowFragment {
  return ShadowFragment(shadowClip(record, shape), phalanxUv(surface), tintedColor(record, surface).a);
}

@fragment
fn cutOutShadow(fragment: ShadowFragment) {
  testShadowAlpha(fragment, materialFactors());
}

fn testShadowAlpha(fragment: ShadowFragment, factors: Factors) {
  let alpha = factors.baseColor.a * fragment.alpha * textureSample(baseColorMap, baseColorSampler, mapUv(fragment.uv, 0, factors)).a;
  if (alpha < select(material.alphaCutoff, 0.5, IS_BLENDED)) {
    discard;
  }
}
