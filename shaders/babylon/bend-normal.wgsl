// Babylon.js's dialect of WGSL. In: the vertex's world position and normal. Out: the normal, bent by `Batch.normalBend`.
#if defined(NORMAL) && !defined(SM_FLOAT)
var crowdToEye = scene.vEyePosition.xyz - worldPos.xyz;
// An orthographic camera looks along its axis everywhere.
let crowdViewAxis = vec3f(scene.view[0].z, scene.view[1].z, scene.view[2].z);
crowdToEye = select(crowdToEye, crowdViewAxis * dot(crowdViewAxis, crowdToEye), scene.projection[3].w == 1.0);
let crowdBend = f32(vertexInputs.crowdPartAndLevel.y >> 8u) / 255.0;
vertexOutputs.vNormalW += crowdToEye * (crowdBend / max(length(crowdToEye), 1e-9));
#endif
