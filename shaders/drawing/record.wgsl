// Reads a record of a Phalanx palette. It needs cells.wgsl, and the shader that includes it declares
//
//   var<storage, read> phalanxPalette: array<vec4f>;
//
// `record` is an entry of a draw list: where one character's record starts in the palette. The layout
// is private: other shaders read it only through these functions. In vec4s:
//
//   0 to 2   rows of its model-to-world matrix
//   3        xyz: the rest of its position, too fine for row 0 to 2 to hold. w: its slot in the crowd
//   4        tint
//   5        user data
//   6        hidden parts: 24 bits in each of the four floats
//   7 on     morph weights and curves in xyz, then three rows per skinning matrix, in model space
//   last     the outfit: a float for each colour and each variant set

struct PhalanxVertex {
  position: vec3f,
  // Not of unit length.
  normal: vec3f,
}

fn phalanxRows(at: u32) -> mat3x4f {
  return mat3x4f(phalanxPalette[at], phalanxPalette[at + 1], phalanxPalette[at + 2]);
}

// Normals go through the cofactors, which is exact under non-uniform scale.
fn phalanxTransform(rows: mat3x4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
  let side = select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0);
  return PhalanxVertex(vec4f(vertex.position, 1) * rows, vertex.normal * cofactors * side);
}

// Where the record's morph weights, curves and skinning matrices start. Other records may share them.
fn phalanxPose(record: u32) -> u32 {
  return record;
}

// `joint` is one of a vertex's `joints`.
fn phalanxMatrix(pose: u32, joint: u32) -> mat3x4f {
  return phalanxRows(pose + joint);
}

// One float, counted from the vec4 `at`. A morph's weight is at its `weightWord` from the pose.
fn phalanxWord(at: u32, word: u32) -> f32 {
  return phalanxPalette[at + word / 4][word % 4];
}

// False only if every morph's weight is zero.
fn phalanxHasMorphs(pose: u32) -> bool {
  return true;
}

// From model space to world space, less `origin`. With an origin near the camera, a character far from the
// world's origin keeps its shape.
fn phalanxPlace(record: u32, origin: vec3f, vertex: PhalanxVertex) -> PhalanxVertex {
  let rows = phalanxRows(record);
  let shift = phalanxSubtractPositions(vec3f(rows[0].w, rows[1].w, rows[2].w), origin) + phalanxPalette[record + 3].xyz;
  return phalanxTransform(mat3x4f(vec4f(rows[0].xyz, shift.x), vec4f(rows[1].xyz, shift.y), vec4f(rows[2].xyz, shift.z)), vertex);
}

fn phalanxTint(record: u32) -> vec4f {
  return phalanxPalette[record + 4];
}

fn phalanxUserData(record: u32) -> vec4f {
  return phalanxPalette[record + 5];
}

// `index` is from `drawing.curves`.
fn phalanxCurve(record: u32, index: u32) -> f32 {
  return phalanxPalette[record + index / 4][index % 4];
}

// `index` is from `drawing.variants`. The result is an index into the material's `variants.textures`.
fn phalanxVariant(record: u32, index: u32) -> u32 {
  return u32(phalanxPalette[record + index / 4][index % 4]);
}

// `index` is from `drawing.colors`. The result is linear. src/wardrobe/packed-color.ts has the format.
fn phalanxColor(record: u32, index: u32) -> vec3f {
  let root = 1 - unpack4x8unorm(u32(phalanxPalette[record + index / 4][index % 4])).rgb;
  return root * root;
}

// The character's `crowd.slot`: an index into per-character buffers of your own.
fn phalanxSlot(record: u32) -> u32 {
  return u32(phalanxPalette[record + 3].w);
}

// `part` is the mesh's part number. Parts from 96 on cannot be hidden.
fn phalanxIsHidden(record: u32, part: u32) -> bool {
  return part < 96 && ((u32(phalanxPalette[record + 6][min(part / 24, 3)]) >> (part % 24)) & 1) != 0;
}
