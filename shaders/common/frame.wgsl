// What every kernel knows about its crowd in this frame, and the records that kernels pass to each other.
struct Frame {
  // The crowd's clock, as a wrapping stamp.
  now: u32,
  // Seconds since the last pose. 0 in a readback pose.
  dt: f32,
  // 1 when a few characters are posed only to be read back. No state may change then.
  isReadback: u32,
  // Character slots in all pages, free slots included.
  characterCount: u32,
  blendListStride: u32,
  hasPackedBlendLists: u32,
  // 1 if the kernels that blend run in two variants, one for plain blend lists and one for the others.
  splitsBlending: u32,
  // See RecordLayout and HEADER_COLUMN in src/bake/rig/record-layout.ts.
  recordStride: u32,
  poseLength: u32,
  outfitLength: u32,
  weightCells: u32,
  headerColumns: u32,
  // The vec4s of a pose that hold weights, and how many of those weights are of morphs. The rest are curves.
  weightEntryCount: u32,
  morphCount: u32,
  // In vec4s. 0 if the crowd has no such table.
  appearanceStride: u32,
  // 1 if the crowd has that table. Otherwise the binding is an empty buffer.
  hasAttachments: u32,
  hasWorldTransforms: u32,
  hasLifts: u32,
  hasSimulatedTransforms: u32,

  // Culling. Lengths are in model space.
  viewCount: u32,
  levelCount: u32,
  // The most characters in the visible list.
  maxPosed: u32,
  // The first slots of the palette, which belong to still characters. Only then is it noted if there is a previous palette.
  pinnedSlotCount: u32,
  keepsPrevious: u32,
  // No pose reaches farther than this from the origin.
  boundsRadius: f32,
  // Diagonal of the rest pose.
  size: f32,
  // Animation LOD, as shares of the screen's height. See AnimationLodOptions.
  minJointSize: f32,
  minBlendSize: f32,
  minModifierSize: f32,

  jointCount: u32,
  // The rest pose's first translation, among the clip descriptors.
  restVectors: u32,
  // Sections of the rig buffer, in vec4s. See src/bake/rig/rig-data.ts.
  branchesAt: u32,
  stepsAt: u32,
  derivedAt: u32,
  derivedCount: u32,
  vectorsAt: u32,
  stackJointsAt: u32,
  stackVectorsAt: u32,
  stackVectorCount: u32,
  masksAt: u32,
  maskStride: u32,
  clipsAt: u32,
}

// The rows of a paged buffer that one dispatch binds.
struct Page {
  first: u32,
  capacity: u32,
}

// An entry of the visible list. Its index in the list is the character's palette slot.
struct VisibleCharacter {
  // The character's slot plus 1. 0 for a gap.
  character: u32,
  // A bit per view that sees the character, its mesh LOD from LEVEL_SHIFT up, and the bits below that end in _BIT.
  flags: u32,
  // As a share of the screen's height. FULL_SIZE without a camera.
  screenSize: f32,
  // Its palette slot in the last pose, plus 1. 0 if it had none, or has since spawned or teleported.
  previousSlot: u32,
}

// What culling last found for one character, visible or not.
struct VisibilityRecord {
  // As in VisibleCharacter.
  flags: u32,
  screenSize: f32,
  // Plus 1. 0 if the character was culled. With SHARED_BIT: SHARED_SLOT, plus its `previousSlot` as in VisibleCharacter,
  // or from far/find-poses.wgsl on, plus its bucket.
  paletteSlot: u32,
  // The blend list's count of spawns and teleports at the time.
  resets: u32,
}

const WORKGROUP_SIZE = 64u;
const LEVEL_SHIFT = 16u;
const VIEW_BITS = (1u << LEVEL_SHIFT) - 1;
const LEVEL_BITS = 7u << LEVEL_SHIFT;
// cull/counters.wgsl uses bits 19 to 25.
const ATTACHED_BIT = 1u << 31;
// Of a still character. Its record is kept from the next pose on; it is kept in this pose; the previous palette has it too.
const SETTLED_BIT = 1u << 30;
const KEPT_BIT = 1u << 29;
const COPIED_BIT = 1u << 28;
// Of a far character: it has a shared pose and no palette slot. It had one in the last pose, and has not teleported since.
const SHARED_BIT = 1u << 27;
const WAS_SHARED_BIT = 1u << 26;
// Past the end of every palette page.
const SHARED_SLOT = 1u << 31;
const FULL_SIZE = 1e9;

@group(0) @binding(0) var<uniform> frame: Frame;

fn secondsSince(stamp: u32) -> f32 {
  return f32(bitcast<i32>(frame.now - stamp)) / 1048576;
}

fn meshLevelOf(flags: u32) -> u32 {
  return (flags & LEVEL_BITS) >> LEVEL_SHIFT;
}
