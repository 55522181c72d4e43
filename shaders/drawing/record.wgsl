// Reads a record of a Phalanx palette. The shader that includes it declares
//
//   var<storage, read> phalanxPalette: array<vec4f>;
//
// `record` is an entry of a draw list: where one character's header is in the palette. The layout is private, and other
// shaders read it only through these functions. src/bake/rig/record-layout.ts describes it.

struct PhalanxVertex {
  position: vec3f,
  // Not of unit length.
  normal: vec3f,
}

// Bits of a header word. They are HEADER_COLUMN there.
const PhalanxHasMatrix = 26u;
const PhalanxHasTint = 27u;
const PhalanxHasHiddenParts = 28u;
const PhalanxHasUserData = 29u;

fn phalanxRows(at: u32) -> mat3x4f {
  return mat3x4f(phalanxPalette[at], phalanxPalette[at + 1], phalanxPalette[at + 2]);
}

// Normals go through the cofactors, which is exact under non-uniform scale.
fn phalanxTransform(rows: mat3x4f, vertex: PhalanxVertex) -> PhalanxVertex {
  let cofactors = mat3x3f(cross(rows[1].xyz, rows[2].xyz), cross(rows[2].xyz, rows[0].xyz), cross(rows[0].xyz, rows[1].xyz));
  let side = select(1.0, -1.0, dot(rows[0].xyz, cofactors[0]) < 0);
  return PhalanxVertex(vec4f(vertex.position, 1) * rows, vertex.normal * cofactors * side);
}

// 1 or 0. It is the same for all the characters of a crowd, so a branch on it does not diverge.
fn phalanxHas(record: u32, column: u32) -> u32 {
  return (bitcast<u32>(phalanxPalette[record].w) >> column) & 1;
}

// Where the record's morph weights, curves and skinning matrices start. Other records may share them.
fn phalanxPose(record: u32) -> u32 {
  return bitcast<u32>(phalanxPalette[record].w) & ((1u << PhalanxHasMatrix) - 1);
}

// `joint` is one of a vertex's `joints`: the number of a cell in the pose. Cells are ENTRY_STRIDE apart.
fn phalanxMatrix(pose: u32, joint: u32) -> mat3x4f {
  return phalanxRows(pose + joint * 24);
}

// One float, counted from the vec4 `at`. A morph's weight is at its `weightWord` from the pose.
fn phalanxWord(at: u32, word: u32) -> f32 {
  return phalanxPalette[at + (word >> 2)][word & 3];
}

// False only if every morph's weight is zero.
fn phalanxHasMorphs(pose: u32) -> bool {
  return phalanxPalette[pose].x != 0;
}

// The rows of the matrix from model space to world space, without the position.
fn phalanxAxes(record: u32) -> mat3x3f {
  let q = phalanxPalette[record + 2];
  if (phalanxHas(record, PhalanxHasMatrix) != 0) {
    return mat3x3f(q.xyz, phalanxPalette[record + 3].xyz, phalanxPalette[record + 4].xyz);
  }
  // This form of a quaternion's matrix scales by the square of its length.
  let diagonal = q.w * q.w - dot(q.xyz, q.xyz);
  let twice = q.xyz * 2;
  let skew = twice * q.w;
  return mat3x3f(
    twice * q.x + vec3f(diagonal, -skew.z, skew.y),
    twice * q.y + vec3f(skew.z, diagonal, -skew.x),
    twice * q.z + vec3f(-skew.y, skew.x, diagonal)
  );
}

// From model space to world space, less `origin`. With an origin near the camera, a character far from the
// world's origin keeps its shape.
fn phalanxPlace(record: u32, origin: vec3f, vertex: PhalanxVertex) -> PhalanxVertex {
  let axes = phalanxAxes(record);
  // The `max` changes nothing, but no compiler can reorder the sum across it: see ../common/cells.wgsl. That file's way costs a
  // vertex far more, and is needed only where a position is itself a sum.
  let shift = max(phalanxPalette[record].xyz - origin, vec3f(-3e38)) + phalanxPalette[record + 1].xyz;
  return phalanxTransform(mat3x4f(vec4f(axes[0], shift.x), vec4f(axes[1], shift.y), vec4f(axes[2], shift.z)), vertex);
}

// Where the tint is, or would be. The other columns follow it.
fn phalanxColumnsAt(record: u32) -> u32 {
  return record + 3 + phalanxHas(record, PhalanxHasMatrix) * 2;
}

fn phalanxTint(record: u32) -> vec4f {
  if (phalanxHas(record, PhalanxHasTint) == 0) {
    return vec4f(1);
  }
  return phalanxPalette[phalanxColumnsAt(record)];
}

// `part` is the mesh's part number. Parts from 96 on cannot be hidden.
fn phalanxIsHidden(record: u32, part: u32) -> bool {
  if (phalanxHas(record, PhalanxHasHiddenParts) == 0 || part >= 96) {
    return false;
  }
  let word = part / 24;
  let bits = phalanxPalette[phalanxColumnsAt(record) + phalanxHas(record, PhalanxHasTint)][word];
  return ((u32(bits) >> (part - word * 24)) & 1) != 0;
}

fn phalanxUserData(record: u32) -> vec4f {
  if (phalanxHas(record, PhalanxHasUserData) == 0) {
    return vec4f();
  }
  return phalanxPalette[phalanxColumnsAt(record) + phalanxHas(record, PhalanxHasTint) + phalanxHas(record, PhalanxHasHiddenParts)];
}

// `index` is from `drawing.curves`.
fn phalanxCurve(record: u32, index: u32) -> f32 {
  return phalanxWord(phalanxPose(record), index);
}

// `index` is from `drawing.variants`. The result is an index into the material's `variants.textures`.
fn phalanxVariant(record: u32, index: u32) -> u32 {
  return u32(phalanxPalette[record - (index >> 2)][index & 3]);
}

// `index` is from `drawing.colors`. The result is linear. src/wardrobe/packed-color.ts has the format.
fn phalanxColor(record: u32, index: u32) -> vec3f {
  let root = 1 - unpack4x8unorm(phalanxVariant(record, index)).rgb;
  return root * root;
}

// The character's `crowd.slot`: an index into per-character buffers of your own.
fn phalanxSlot(record: u32) -> u32 {
  return u32(phalanxPalette[record + 1].w);
}
