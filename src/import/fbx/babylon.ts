// What we use of Babylon.js's FBX interpreter. These modules take and return plain data, and the build copies them into
// the package, so users need no Babylon.js. They are internal there, which is why package.json pins the version.
export {
  evaluateLayeredChannel,
  extractLegacyTakes,
  type FBXAnimationLayerData,
  type FBXCurveNodeData,
} from '@babylonjs/loaders/FBX/interpreter/animation.js';
export {
  buildKeyframes,
  eulerToQuat,
  FBX_TIME_UNIT,
  parseExtrapolation,
  type FBXCurveData,
  type FBXKeyAttributes,
  type Vec3,
} from '@babylonjs/loaders/FBX/interpreter/animationCurve.js';
export { resolveConnections, type FBXObjectMap } from '@babylonjs/loaders/FBX/interpreter/connections.js';
export { isPbrShaderType, mapColor, mapScalar } from '@babylonjs/loaders/FBX/interpreter/materialModel.js';
export {
  extractMaterial,
  type FBXMaterialData,
  type FBXTextureRef,
} from '@babylonjs/loaders/FBX/interpreter/materials.js';
export { extractNodeTransform } from '@babylonjs/loaders/FBX/interpreter/nodeTransform.js';
export {
  extractPropertyTemplates,
  getPropertyEntries,
  getPropertyTemplate,
  resolvePropertyValues,
  type FBXPropertyTemplateMap,
} from '@babylonjs/loaders/FBX/interpreter/propertyTemplates.js';
export { inflateZlib } from '@babylonjs/loaders/FBX/parsers/zlibInflate.js';
export {
  cleanFBXName,
  type FBXArrayValue,
  type FBXDocument,
  type FBXNode,
  type FBXProperty,
} from '@babylonjs/loaders/FBX/types/fbxTypes.js';
