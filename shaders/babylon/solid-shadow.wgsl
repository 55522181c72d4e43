// Babylon.js's dialect of WGSL. In: a material's vertex outputs. Out: constants in their place, in a shadow or a depth
// pre-pass that cuts nothing out. Only a shadow's shader defines SM_SOFTTRANSPARENTSHADOW.
// Such a pass is drawn with the material's whole shader. With these unused, the compiler drops the attributes and the
// sums behind them, but keeps what moves the vertex, such as the normal for a normal bias.
#if defined(PHALANX_SOLID) && !defined(ALPHATEST) && (defined(DEPTHPREPASS) || SM_SOFTTRANSPARENTSHADOW == 0)
vertexOutputs.vPhalanxTint = vec4f(1.0);
#ifdef NORMAL
vertexOutputs.vNormalW = vec3f(0.0, 1.0, 0.0);
#endif
#ifdef MAINUV1
vertexOutputs.vMainUV1 = vec2f();
#endif
#ifdef VERTEXCOLOR
vertexOutputs.vColor = vec4f(1.0);
#endif
#endif
