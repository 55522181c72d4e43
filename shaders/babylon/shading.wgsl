// Babylon.js's dialect of WGSL: what src/babylon/shading-plugin.ts adds to a material's fragment shader.
// The material's own code is changed to read its factors and uvs through the last three functions.
#if PHALANX_SHADING > 0
flat varying vPhalanxRecord: u32;
varying vPhalanxUv: vec2f;
var<storage, read> phalanxPalette: array<vec4f>;
var<storage, read> phalanxMorphs: array<vec4f>;

// Adds linear light to a colour of the material's. A StandardMaterial works in gamma space.
fn crowdAdd(color: vec3f, change: vec3f) -> vec3f {
#ifdef PHALANX_GAMMA
  return toGammaSpaceVec3(max(toLinearSpaceVec3(color) + change, vec3f()));
#else
  return max(color + change, vec3f());
#endif
}

fn crowdDissolve(opacity: f32) {
#if defined(PHALANX_DISSOLVES) && (defined(SM_FLOAT) || !defined(PHALANX_BLENDS))
  if (phalanxIsDissolved(opacity, phalanxOpacityChange(fragmentInputs.vPhalanxRecord), fragmentInputs.position.xy)) {
    discard;
  }
#endif
}

fn crowdOutfit() -> vec4f {
  return phalanxOutfit(fragmentInputs.vPhalanxRecord, fragmentInputs.vPhalanxUv);
}

fn crowdBaseColor(own: vec4f) -> vec4f {
  var isBlended = false;
#if defined(PHALANX_BLENDS) && !defined(SM_FLOAT)
  isBlended = true;
#endif
  let record = fragmentInputs.vPhalanxRecord;
  return vec4f(crowdAdd(own.rgb, phalanxBaseColorChange(record)), phalanxOpacity(own.a, phalanxOpacityChange(record), isBlended));
}

fn crowdEmissive(own: vec3f) -> vec3f {
  return crowdAdd(own, phalanxEmissiveChange(fragmentInputs.vPhalanxRecord));
}

fn crowdUv(own: vec2f) -> vec2f {
  return phalanxMoveUv(fragmentInputs.vPhalanxRecord, own);
}
#else
fn crowdBaseColor(own: vec4f) -> vec4f { return own; }
fn crowdEmissive(own: vec3f) -> vec3f { return own; }
fn crowdUv(own: vec2f) -> vec2f { return own; }
#endif
