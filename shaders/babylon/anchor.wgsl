// Babylon.js's dialect of WGSL. In: `crowdRecord`. Out: `phalanxAnchor`, from an overlay's space to the mesh's.
var phalanxAnchor = phalanxCharacterMatrix(crowdRecord, uniforms.phalanxOrigin);
#ifdef PHALANX_ANCHOR_JOINT
phalanxAnchor *= phalanxJointMatrix(crowdRecord, uniforms.crowdAnchorJoint, uniforms.crowdAnchorBind);
#endif
#ifdef PHALANX_BILLBOARD
phalanxAnchor = mat4x4f(uniforms.crowdBillboardAxes[0], uniforms.crowdBillboardAxes[1], uniforms.crowdBillboardAxes[2], phalanxAnchor[3]);
#endif
phalanxAnchor[3] += vec4f(uniforms.crowdAnchorOffset, 0.0);
