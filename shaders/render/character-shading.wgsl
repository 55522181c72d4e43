// character.wgsl's entry points, for a material that has curves, colours or variants.
// The functions that apply those come from src/adapter-support/shading/shading.ts.

// A `Fragment` and its record. WGSL does not let an output hold a struct.
struct ShadedFragment {
  @builtin(position) clip: vec4f,
  @location(0) position: vec3f,
  @location(1) normal: vec3f,
  @location(2) uv: vec2f,
  @location(3) color: vec4f,
  @location(4) previousPosition: vec3f,
  @location(5) @interpolate(flat) record: u32,
}

struct ShadedShadowFragment {
  @builtin(position) clip: vec4f,
  @location(0) uv: vec2f,
  @location(1) alpha: f32,
  @location(5) @interpolate(flat) record: u32,
}

// Whether curves change the opacity. A shader that cannot discard keeps the early depth test.
override CAN_DISSOLVE = false;

fn characterFactors(record: u32, uv: vec2f, isBlended: bool) -> Factors {
  let baseColor = vec4f(
    max(material.baseColor.rgb + phalanxBaseColorChange(record), vec3f(0)),
    phalanxOpacity(material.baseColor.a, phalanxOpacityChange(record), isBlended),
  );
  let emissive = max(material.emissive + phalanxEmissiveChange(record), vec3f(0));
  return Factors(baseColor * phalanxOutfit(record, uv), emissive, phalanxUvScale(record), phalanxUvOffset(record));
}

fn dissolve(record: u32, pixel: vec2f) {
  if (CAN_DISSOLVE && phalanxIsDissolved(material.baseColor.a, phalanxOpacityChange(record), pixel)) {
    discard;
  }
}

@vertex
fn placeShadedVertex(vertex: Vertex, @builtin(instance_index) instance: u32) -> ShadedFragment {
  let record = phalanxRecord(recordsAt, vertex.part, instance);
  let fragment = toFragment(record, vertex);
  return ShadedFragment(fragment.clip, fragment.position, fragment.normal, fragment.uv, fragment.color, fragment.previousPosition, record);
}

@fragment
fn shadeShadedFragment(fragment: Fragment, @location(5) @interpolate(flat) record: u32, @builtin(front_facing) isFront: bool) -> Pixel {
  let pixel = toPixel(fragment, isFront, characterFactors(record, fragment.uv, IS_BLENDED));
  if (!IS_BLENDED) {
    dissolve(record, fragment.clip.xy);
  }
  return pixel;
}

@vertex
fn placeShadedShadowVertex(vertex: Vertex, @builtin(instance_index) instance: u32) -> ShadedShadowFragment {
  let record = phalanxRecord(recordsAt, vertex.part, instance);
  let fragment = toShadowFragment(record, vertex);
  return ShadedShadowFragment(fragment.clip, fragment.uv, fragment.alpha, record);
}

@fragment
fn cutOutShadedShadow(fragment: ShadowFragment, @location(5) @interpolate(flat) record: u32) {
  if (IS_CUT_OUT) {
    testShadowAlpha(fragment, characterFactors(record, fragment.uv, false));
  }
  dissolve(record, fragment.clip.xy);
}
