// Babylon.js's dialect of WGSL: what a crowd adds to a material's vertex shader, beside skinning.wgsl.
attribute crowdJoints: vec4<u32>;
#ifdef PHALANX_WEIGHTS
attribute crowdWeights: vec4f;
#endif
attribute crowdPartAndLevel: vec2<u32>;
#ifdef PHALANX_MORPHS
attribute crowdMorphRange: vec2<u32>;
#endif
varying vPhalanxTint: vec4f;

var<storage, read> phalanxPalette: array<vec4f>;
var<storage, read> phalanxMorphs: array<vec4f>;
var<storage, read> phalanxLists: array<u32>;
// The `recordsAt` of the view's lists for mesh LODs 0 to 3, and for 4 to 7.
uniform phalanxFineRecordsAt: vec4u;
uniform phalanxCoarseRecordsAt: vec4u;
uniform phalanxOrigin: vec3f;
