// Babylon.js's dialect of WGSL. In: `crowdRecord`, `crowdBound` and `crowdSkinWeights`. Out: `phalanxVertex`, in the mesh's space.
var phalanxVertex = PhalanxVertex(crowdBound[0], crowdBound[1]);
#ifdef PHALANX_MORPHS
phalanxVertex = phalanxMorph(crowdRecord, vertexInputs.crowdMorphRange, phalanxVertex);
#endif
phalanxVertex = phalanxSkinMesh(crowdRecord, vertexInputs.crowdJoints, crowdSkinWeights, phalanxVertex);
phalanxVertex = phalanxPlace(crowdRecord, uniforms.phalanxOrigin, phalanxVertex);
// A hidden part shrinks to a point, which covers no pixel.
phalanxVertex.position *= f32(!phalanxIsHidden(crowdRecord, vertexInputs.crowdPartAndLevel.x));
