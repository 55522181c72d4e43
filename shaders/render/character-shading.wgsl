// character.wgsl's entry points, for a material that has curves, colours or variants.
// The functions that apply those come from src/adapter-support/shading/shading.ts.

// A `Fragment` and a `Shaded`. WGSL does not let an output hold a struct.
struct ShadedFragment {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec4f,
  @location(2) uv: vec2f,
  @location(3) color: vec4f,
  @location(4) previousPosition: vec3f,
  @location(5) @interpolate(flat) record: u32,
  @location(6) @interpolate(flat) uvMotion: vec4f,
}

struct ShadedShadowFragment {
  @builtin(position) clip: vec4f,
  @location(0) uv: vec2f,
  @location(1) alpha: f32,
  @location(5) @interpolate(flat) record: u32,
  @location(6) @interpolate(flat) uvMotion: vec4f,
}

// Whether curves change the opacity. A shader that cannot discard keeps the early depth test.
override CAN_DISSOLVE = false;

// What the fragment stage gets besides a `Fragment`.
struct Shaded {
  @location(5) @interpolate(flat) record: u32,
  @location(6) @interpolate(flat) uvMotion: vec4f,
}

// The scale and the offset. They are read for each vertex, because on lavapipe 22 the helper invocations at a
// triangle's edge do not read them rightly from the palette, which spoils the choice of a mip level.
fn uvMotionOf(record: u32) -> vec4f {
  return vec4f(phalanxUvScale(record), phalanxUvOffset(record));
}

fn characterFactors(shaded: Shaded, uv: vec2f, isBlended: bool) -> Factors {
  let record = shaded.record;
  let baseColor = vec4f(
    max(material.baseColor.rgb + phalanxBaseColorChange(record), vec3f(0)),
    phalanxOpacity(material.baseColor.a, phalanxOpacityChange(record), isBlended),
  );
  let emissive = max(material.emissive + phalanxEmissiveChange(record), vec3f(0));
  return Factors(baseColor * phalanxOutfit(record, uv), emissive, shaded.uvMotion.xy, shaded.uvMotion.zw);
}

fn dissolve(record: u32, pixel: vec2f) {
  if (CAN_DISSOLVE && phalanxIsDissolved(material.baseColor.a, phalanxOpacityChange(record), pixel)) {
    discard;
  }
}

@vertex
fn placeShadedVertex(shape: PhalanxShape, surface: PhalanxSurface, @builtin(instance_index) instance: u32) -> ShadedFragment {
  let record = phalanxRecord(recordsAt, shape.part, instance);
  let fragment = toFragment(record, shape, surface);
  return ShadedFragment(fragment.clip, fragment.position, fragment.normal, fragment.uv, fragment.color, fragment.previousPosition, record, uvMotionOf(record));
}

@fragment
fn shadeShadedFragment(fragment: Fragment, shaded: Shaded, @builtin(front_facing) isFront: bool) -> Pixel {
  let pixel = toPixel(fragment, isFront, characterFactors(shaded, fragment.uv, IS_BLENDED));
  if (!IS_BLENDED) {
    dissolve(shaded.record, fragment.clip.xy);
  }
  return pixel;
}

@vertex
fn placeShadedShadowVertex(shape: PhalanxShape, surface: PhalanxSurface, @builtin(instance_index) instance: u32) -> ShadedShadowFragment {
  let record = phalanxRecord(recordsAt, shape.part, instance);
  let fragment = toShadowFragment(record, shape, surface);
  return ShadedShadowFragment(fragment.clip, fragment.uv, fragment.alpha, record, uvMotionOf(record));
}

@fragment
fn cutOutShadedShadow(fragment: ShadowFragment, shaded: Shaded) {
  if (IS_CUT_OUT) {
    testShadowAlpha(fragment, characterFactors(shaded, fragment.uv, false));
  }
  dissolve(shaded.record, fragment.clip.xy);
}
