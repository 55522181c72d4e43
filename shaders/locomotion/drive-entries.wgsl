// In: each character's gait row. Out: the clips, times and shares of its blend list's driven entries, and its world
// transform, leant into the curve. src/locomotion/drive-entries.ts does the same on the CPU.
@group(0) @binding(0) var<storage, read_write> blendLists: array<u32>;
@group(0) @binding(1) var<storage, read_write> worldTransforms: array<WorldTransform>;
@group(0) @binding(2) var<storage, read> gaitRows: array<GaitRow>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let gait = gaitRows[row];
  let list = row * frame.blendListStride;
  let entryCount = blendLists[list + BLEND_LIST_COUNT] & (ALIVE - 1);
  let elapsed = secondsSince(blendLists[list + BLEND_LIST_STAMP]);
  var solvedNode = 0u;
  var lean = 0.0;
  for (var index = 0u; index < entryCount; index++) {
    let at = list + BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS;
    let drivers = blendLists[at + BLEND_ENTRY_DRIVERS];
    let node = (drivers >> DRIVERS_TABLE_SHIFT) & DRIVERS_MAX_TABLE;
    if (node == 0) {
      continue;
    }
    let table = gaitTableOf(gait, node - 1);
    if (node != solvedNode) {
      solveGaits(table, gait);
      solvedNode = node;
    }
    let rank = gaitRankAt(at);
    var share = select(0, 1 - blend.moving, rank == 0);
    if (rank > 0 && rank <= blend.count && blend.pace > 0) {
      // `maxBlendEntries` may have cut the node's entries short. The last stands for all the gaits that are left.
      let hasNext = index + 1 < entryCount && gaitRankAt(at + BLEND_ENTRY_WORDS) == rank + 1;
      var heaviest = rank - 1;
      for (var i = rank - 1; i < select(blend.count, rank, hasNext); i++) {
        share += blend.moving * blend.paces[i] / blend.pace;
        heaviest = select(heaviest, i, blend.paces[i] > blend.paces[heaviest]);
      }
      playGait(at, blend.gaits[heaviest], gait);
    }
    let withheld = u32(round(saturate(1 - share) * f32(DRIVERS_WHOLE_SHARE)));
    blendLists[at + BLEND_ENTRY_DRIVERS] = (drivers & 0xffff) | (withheld << DRIVERS_WITHHELD_SHIFT);
    let isBase = blendLists[at + BLEND_ENTRY_CODE] >> 26 == 0;
    if (rank == 1 && isBase) {
      lean += table.z * max(nodeWeight(list, index, entryCount, elapsed), 0);
    }
  }
  leanIntoCurve(gait, lean);
}

// 0 for an entry that is no gait entry.
fn gaitRankAt(at: u32) -> u32 {
  return (blendLists[at + BLEND_ENTRY_DRIVERS] >> DRIVERS_GAIT_SHIFT) & DRIVERS_MAX_GAIT;
}

// An entry's weight before its gait's share. In an inertial fade it is a cubic: see src/blend-list/layout.ts.
fn nodeWeight(list: u32, index: u32, entryCount: u32, elapsed: f32) -> f32 {
  let at = list + BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS;
  var slope = bitcast<f32>(blendLists[at + BLEND_ENTRY_SLOPE]);
  if ((blendLists[at + BLEND_ENTRY_DRIVERS] & DRIVERS_IS_EASED) != 0) {
    let easing = list + BLEND_LIST_WORDS + entryCount * BLEND_ENTRY_WORDS + index * EASING_WORDS;
    slope += (bitcast<f32>(blendLists[easing]) + bitcast<f32>(blendLists[easing + 1]) * elapsed) * elapsed;
  }
  return bitcast<f32>(blendLists[at + BLEND_ENTRY_WEIGHT]) + slope * elapsed;
}

// Gives the entry at `at` a gait's clip, and its time at the row's phase. The pose wraps that time.
fn playGait(at: u32, gaitAt: u32, gait: GaitRow) {
  let vector = gaitTables[gaitAt];
  let strides = f32((gait.strides & STRIDE_MASK) % u32(vector.z)) + gait.phase + gait.rate * secondsSince(gait.stamp);
  let code = blendLists[at + BLEND_ENTRY_CODE];
  blendLists[at + BLEND_ENTRY_CODE] = (code & 0xffff0000) | u32(gaitTables[gaitAt + 1].x);
  blendLists[at + BLEND_ENTRY_TIME] = bitcast<u32>((strides - vector.w) / vector.y);
}

// The body rolls about its direction of travel. That direction means little at a low speed, so the lean fades there.
fn leanIntoCurve(gait: GaitRow, factor: f32) {
  let speed = length(gait.velocity);
  let tangent = gait.bank * factor * min(speed / hipHeight(), 1);
  if (tangent == 0) {
    return;
  }
  let axis = vec3f(-gait.velocity.x, 0, -gait.velocity.y) / speed;
  let angle = MAX_LEAN * tangent / length(vec2f(MAX_LEAN, tangent));
  worldTransforms[row].rotation = quatMultiply(worldTransforms[row].rotation, quatFromAxisAngle(axis, angle));
}
