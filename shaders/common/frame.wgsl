// What every stage knows of the crowd and the moment.
struct Frame {
  // The crowd's clock, as a wrapping stamp.
  now: u32,
  // Seconds since the last pose. 0 in a peek.
  dt: f32,
  // 1 when a few characters are posed only to be read back: no state may change.
  isPeek: u32,
  // Character slots in all pages, free ones included.
  characterCount: u32,
  blendListStride: u32,
  // A palette record's length, and where its matrices start, in vec4s.
  recordStride: u32,
  matricesAt: u32,
  hasAppearance: u32,
  hasLinks: u32,
  crowdId: u32,

  // Culling. Lengths are in model space.
  viewCount: u32,
  levelCount: u32,
  mostPosed: u32,
  // 1 when mostPosed or the triangle budget may bite.
  isRationed: u32,
  // 0 for none.
  triangleBudget: f32,
  // No pose reaches farther than this from the origin.
  boundsRadius: f32,
  // Diagonal of the rest pose.
  size: f32,
  // Animation LOD, as shares of the screen's height. See AnimationLodOptions.
  leastJointSize: f32,
  leastBlendSize: f32,
  leastModifierSize: f32,

  jointCount: u32,
  // The rest pose's first translation, among the clip descriptors.
  restVectors: u32,
  // Sections of the rig buffer, in vec4s. See rig.wgsl.
  branchesAt: u32,
  stepsAt: u32,
  followersAt: u32,
  followerCount: u32,
  vectorsAt: u32,
  vectorCount: u32,
  stagedAt: u32,
  stagedVectorsAt: u32,
  stagedVectorCount: u32,
  masksAt: u32,
  maskStride: u32,
  clipsAt: u32,
}

// The part of a paged buffer that one dispatch binds.
struct Page {
  first: u32,
  capacity: u32,
}

// One palette slot.
struct RosterEntry {
  // The character's slot plus 1; 0 where the palette slot is empty.
  character: u32,
  // A bit per view that sees it, and from LEVEL_SHIFT up, its mesh LOD.
  lists: u32,
  // Its size as a share of the screen's height. FULL_SIZE without a camera.
  screenSize: f32,
  // Its palette slot in the last pose, plus 1. 0 if it had none, or has since spawned or teleported.
  previousSlot: u32,
}

// What the last pose found for one character.
struct Sighting {
  lists: u32,
  screenSize: f32,
  // Its palette slot plus 1; 0 if it has none.
  slot: u32,
  // The blend list's count of resets at the time.
  resets: u32,
}

const WORKGROUP_SIZE = 64u;
const LEVEL_SHIFT = 16u;
const VIEW_BITS = (1u << LEVEL_SHIFT) - 1;
const FULL_SIZE = 1e9;

@group(0) @binding(0) var<uniform> frame: Frame;

fn secondsSince(stamp: u32) -> f32 {
  return f32(bitcast<i32>(frame.now - stamp)) / 1048576;
}
