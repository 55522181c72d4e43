// In: a record. Out: where its character and its joints are. The shader that includes this also has `drawing.wgsl`.
//
// Each matrix is found by transforming a point and three axes, so nothing here depends on the palette's layout.

// The character's position in the crowd's space, less `origin`.
fn phalanxCharacterPosition(record: u32, origin: vec3f) -> vec3f {
  return phalanxPlacePoint(record, origin, vec3f());
}

// From model space to the crowd's space, less `origin`.
fn phalanxCharacterMatrix(record: u32, origin: vec3f) -> mat4x4f {
  let position = phalanxCharacterPosition(record, origin);
  // The axes are differences of points, which are precise only near the origin.
  let near = origin + position;
  let zero = phalanxPlacePoint(record, near, vec3f());
  return mat4x4f(
    vec4f(phalanxPlacePoint(record, near, vec3f(1, 0, 0)) - zero, 0),
    vec4f(phalanxPlacePoint(record, near, vec3f(0, 1, 0)) - zero, 0),
    vec4f(phalanxPlacePoint(record, near, vec3f(0, 0, 1)) - zero, 0),
    vec4f(position, 1),
  );
}

// From a joint's space to model space. `index` and `bind` are from `drawing.joint`.
fn phalanxJointMatrix(record: u32, index: u32, bind: mat4x4f) -> mat4x4f {
  let zero = phalanxSkinPoint(record, index, vec3f());
  let skinning = mat4x4f(
    vec4f(phalanxSkinPoint(record, index, vec3f(1, 0, 0)) - zero, 0),
    vec4f(phalanxSkinPoint(record, index, vec3f(0, 1, 0)) - zero, 0),
    vec4f(phalanxSkinPoint(record, index, vec3f(0, 0, 1)) - zero, 0),
    vec4f(zero, 1),
  );
  return skinning * bind;
}

fn phalanxPlacePoint(record: u32, origin: vec3f, point: vec3f) -> vec3f {
  return phalanxPlace(record, origin, PhalanxVertex(point, vec3f())).position;
}

fn phalanxSkinPoint(record: u32, index: u32, point: vec3f) -> vec3f {
  return phalanxSkin(record, vec4u(index), vec4f(1, 0, 0, 0), PhalanxVertex(point, vec3f())).position;
}
