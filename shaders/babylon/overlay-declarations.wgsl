// Babylon.js's dialect of WGSL: what an overlay or a highlight adds to a crowd's vertex shader.
#ifdef PHALANX_ANCHOR
uniform crowdAnchorJoint: u32;
uniform crowdAnchorBind: mat4x4f;
uniform crowdAnchorOffset: vec3f;
// The camera's axes in the mesh's space, of unit length.
uniform crowdBillboardAxes: mat4x4f;
#endif
#ifdef PHALANX_HIGHLIGHT
// A point times w, plus xyz, is nearer the camera and on the same pixel.
uniform crowdDepthBias: vec4f;
#endif
#ifdef PHALANX_OUTLINE
uniform crowdOutlineWidth: f32;
#endif
