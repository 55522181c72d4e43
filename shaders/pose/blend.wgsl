// In: the character's blend list. Out: any channel of its local pose. Call readBlendList once, then the blend functions.
// MAX_BLEND_ENTRIES, HAS_MASKS and HAS_ADDITIVE are fixed per crowd, so that it runs no code that it does not need.
// IS_PLAIN promises no more than a CrossFade.

struct Sample {
  cursor: Cursor,
  anchor: Cursor,
  weight: f32,
  code: u32,
  // One past the last sample of its layer.
  layerEnd: u32,
}

struct MaskEntry {
  code: u32,
  amount: f32,
}

// All of a plain blend list. Unlike the arrays below, it stays in registers.
struct CrossFade {
  first: Cursor,
  second: Cursor,
  firstAnchor: Cursor,
  secondAnchor: Cursor,
  // The second's share: 0 if there is none.
  amount: f32,
}

var<private> crossFade: CrossFade;
// By layer, and then heaviest first, or in a fade oldest first.
var<private> samples: array<Sample, MAX_BLEND_ENTRIES + 1>;
var<private> sampleCount: u32;
// By index in the blend list.
var<private> maskEntries: array<MaskEntry, select(1, MAX_BLEND_ENTRIES, HAS_MASKS)>;
// Whether some sample has an anchor from a fade's cut.
var<private> isFading: bool;

// How many clips of one blend a small character keeps.
const CLIPS_WHEN_SMALL = 2u;
// A sample must weigh more to count.
const MIN_WEIGHT = 1e-7;

fn codeId(code: u32) -> u32 { return code & 0xffff; }
fn codeKind(code: u32) -> u32 { return (code >> 16) & 3; }
fn codeMaskSide(code: u32) -> u32 { return (code >> 18) & 0xff; }
fn codeLayer(code: u32) -> u32 { return code >> 26; }

fn readBlendList() {
  let elapsed = secondsSince(blendListWord(row, BLEND_LIST_STAMP));
  let entryCount = min(blendListWord(row, BLEND_LIST_COUNT) & (ALIVE - 1), MAX_BLEND_ENTRIES);
  for (var index = 0u; index < entryCount; index++) {
    isFading |= (entryDrivers(index) & DRIVERS_IS_ANCHORED) != 0;
  }
  if (IS_PLAIN) {
    readCrossFade(entryCount, elapsed);
  } else {
    readSamples(entryCount, elapsed);
  }
}

fn entryCode(index: u32) -> u32 {
  return blendListWord(row, BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS + BLEND_ENTRY_CODE);
}

fn entryDrivers(index: u32) -> u32 {
  return blendListWord(row, BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS + BLEND_ENTRY_DRIVERS);
}

fn entryWeight(index: u32, entryCount: u32, elapsed: f32) -> f32 {
  let at = BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS;
  let drivers = entryDrivers(index);
  var slope = blendListFloat(row, at + BLEND_ENTRY_SLOPE);
  if ((drivers & DRIVERS_IS_EASED) != 0) {
    let easing = BLEND_LIST_WORDS + entryCount * BLEND_ENTRY_WORDS + index * EASING_WORDS;
    slope += (blendListFloat(row, easing) + blendListFloat(row, easing + 1) * elapsed) * elapsed;
  }
  let weight = blendListFloat(row, at + BLEND_ENTRY_WEIGHT) + slope * elapsed;
  let withheld = select(drivers >> DRIVERS_WITHHELD_SHIFT, 0, (drivers & DRIVERS_IS_ANCHORED) != 0);
  return weight * (1 - f32(withheld) * (1 / f32(DRIVERS_WHOLE_SHARE)));
}

fn entryCursor(index: u32, code: u32, elapsed: f32) -> Cursor {
  let at = BLEND_LIST_WORDS + index * BLEND_ENTRY_WORDS;
  let clip = clipAddress(codeId(code));
  let time = blendListFloat(row, at + BLEND_ENTRY_TIME) + blendListFloat(row, at + BLEND_ENTRY_RATE) * elapsed;
  let clipTime = loopTime(time, clipDuration(clip), codeKind(code));
  return seekClip(tableAt(clip, clipTime), clipTime);
}

// In a clip of several segments, the anchor stays within the cursor's segment, since no other need be loaded.
fn entryAnchor(index: u32, cursor: Cursor) -> Cursor {
  let drivers = entryDrivers(index);
  let anchor = select(0, drivers >> DRIVERS_WITHHELD_SHIFT, (drivers & DRIVERS_IS_ANCHORED) != 0);
  let duration = clipDuration(clipAddress(codeId(entryCode(index))));
  return seekClip(cursor.table << 2, duration * f32(anchor) / f32(DRIVERS_LAST_ANCHOR));
}

fn restCursor() -> Cursor {
  let table = clipAddress(REST_CLIP);
  return Cursor(table >> 2, table, table, 0);
}

fn readCrossFade(entryCount: u32, elapsed: f32) {
  var weights = vec2f();
  if (entryCount > 0) {
    weights.x = entryWeight(0, entryCount, elapsed);
  }
  if (entryCount > 1) {
    weights.y = entryWeight(1, entryCount, elapsed);
  }
  let counts = weights > vec2f(MIN_WEIGHT);
  if (any(counts)) {
    let first = u32(!counts.x);
    crossFade.first = entryCursor(first, entryCode(first), elapsed);
  } else {
    crossFade.first = restCursor();
  }
  if (all(counts)) {
    crossFade.second = entryCursor(1, entryCode(1), elapsed);
    crossFade.firstAnchor = entryAnchor(0, crossFade.first);
    crossFade.secondAnchor = entryAnchor(1, crossFade.second);
    crossFade.amount = weights.y / (weights.x + weights.y);
  }
}

fn isSmall() -> bool {
  return visible.screenSize < frame.minBlendSize;
}

fn readSamples(entryCount: u32, elapsed: f32) {
  var hasBase = false;
  for (var index = 0u; index < entryCount; index++) {
    let code = entryCode(index);
    let weight = entryWeight(index, entryCount, elapsed);
    let isBase = codeLayer(code) == 0;
    if (HAS_MASKS && codeKind(code) == ENTRY_KIND_MASK) {
      maskEntries[index] = MaskEntry(code, saturate(weight));
    } else if (select(abs(weight), weight, isBase) > MIN_WEIGHT) {
      let cursor = entryCursor(index, code, elapsed);
      insertSample(Sample(cursor, entryAnchor(index, cursor), weight, code, 0));
      hasBase |= isBase;
    }
  }
  if (!hasBase) {
    insertSample(Sample(restCursor(), restCursor(), 1, REST_CLIP, 0));
  }
  if (isSmall()) {
    keepHeaviestSamples();
  }
  var layerEnd = sampleCount;
  for (var i = sampleCount; HAS_ADDITIVE && i > 0; i--) {
    if (i < sampleCount && codeLayer(samples[i].code) != codeLayer(samples[i - 1].code)) {
      layerEnd = i;
    }
    samples[i - 1].layerEnd = layerEnd;
  }
}

fn loopTime(time: f32, duration: f32, kind: u32) -> f32 {
  let period = max(duration * select(1.0, 2.0, kind == ENTRY_KIND_PING_PONG), 1e-9);
  // A time already in range stays exact, whatever the division rounds to.
  let isInRange = kind == ENTRY_KIND_NONE || (time >= 0 && time <= period);
  let wrapped = select(time - floor(time / period) * period, time, isInRange);
  let folded = select(wrapped, period - wrapped, kind == ENTRY_KIND_PING_PONG && wrapped > duration);
  return clamp(folded, 0, duration);
}

fn comesBefore(a: Sample, b: Sample) -> bool {
  if (codeLayer(a.code) != codeLayer(b.code)) {
    return a.code < b.code;
  }
  // The first sample decides the side of the others, so it must not change as a fade's weights pass each other.
  if (isFading && !isSmall()) {
    return false;
  }
  return abs(a.weight) > abs(b.weight) || (a.weight == b.weight && a.code < b.code);
}

fn insertSample(sample: Sample) {
  var at = sampleCount;
  for (; at > 0; at--) {
    let previous = samples[at - 1];
    // Not in the loop's condition, where Mesa 22's OpenGL driver miscompiles it.
    if (!comesBefore(sample, previous)) {
      break;
    }
    samples[at] = previous;
  }
  samples[at] = sample;
  sampleCount++;
}

// Among samples of the same layer and mask side, the heaviest takes over the weight of those dropped.
fn keepHeaviestSamples() {
  var kept = 0u;
  for (var i = 0u; i < sampleCount; i++) {
    let sample = samples[i];
    var heaviest = 0u;
    var peers = 0u;
    for (var other = kept; other > 0; other--) {
      if (samples[other - 1].code >> 18 == sample.code >> 18) {
        heaviest = other - 1;
        peers++;
      }
    }
    if (peers >= CLIPS_WHEN_SMALL) {
      samples[heaviest].weight += sample.weight;
    } else {
      samples[kept] = sample;
      kept++;
    }
  }
  sampleCount = kept;
}

// A sample's weight on one joint or morph.
fn maskedWeight(index: u32, maskTarget: u32) -> f32 {
  var weight = samples[index].weight;
  if (HAS_MASKS) {
    var side = codeMaskSide(samples[index].code);
    while (side != 0) {
      let maskEntry = maskEntries[(side >> 1) - 1];
      let inside = maskEntry.amount * maskWeight(codeId(maskEntry.code), maskTarget);
      weight *= select(1 - inside, inside, (side & 1) != 0);
      side = codeMaskSide(maskEntry.code);
    }
  }
  return weight;
}

// A translation, a scale, or for an entry past the joints, three morph weights.
fn blendVector(entry: u32, channel: u32) -> vec3f {
  if (IS_PLAIN) {
    var value = sampleVector(crossFade.first, entry, channel);
    if (crossFade.amount > 0) {
      value = mix(value, sampleVector(crossFade.second, entry, channel), crossFade.amount);
    }
    return value;
  }
  let rest = restVector(entry, channel);
  var base = vec3f();
  var total = vec3f();
  var added = vec3f();
  var i = 0u;
  loop {
    var weight = vec3f(samples[i].weight);
    if (HAS_MASKS) {
      if (entry < frame.jointCount) {
        weight = vec3f(maskedWeight(i, entry));
      } else {
        let first = frame.jointCount + (entry - frame.jointCount) * MORPHS_PER_ENTRY;
        weight = vec3f(maskedWeight(i, first), maskedWeight(i, first + 1), maskedWeight(i, first + 2));
      }
    }
    let offset = (sampleVector(samples[i].cursor, entry, channel) - rest) * weight;
    if (HAS_ADDITIVE && codeLayer(samples[i].code) != 0) {
      added += offset;
    } else {
      base += offset;
      total += weight;
    }
    i++;
    if (i >= sampleCount) {
      break;
    }
  }
  return rest + base / max(total, vec3f(1e-20)) + added;
}

// A sample's rotation q, or -q, which is the same rotation: the side decides which way round a blend goes from `first` to it.
// The shorter way would flip when two clips pass through 180° apart. So the blend keeps to the way that it went at the clips'
// anchors. src/blend-list/blend-side.ts has the reasons for the formula. `first` is zero for the first sample itself.
fn sampleOnBlendSide(cursor: Cursor, anchor: Cursor, first: vec4f, firstAnchor: Cursor, joint: u32) -> vec4f {
  var q: vec4f;
  var start: vec4f;
  var end: vec4f;
  var next = cursor;
  var isFar = false;
  // Few joints need the two anchors. One loop reads all three rotations, since a branch that held two more copies of the
  // decoder made every pose half as slow again on a software adapter, which runs both sides of a branch.
  for (var step = 0; ; step++) {
    start = end;
    end = sampleRotation(next, joint);
    next = anchor;
    if (step == 0) {
      q = end;
      next = firstAnchor;
      isFar = abs(dot(first, q)) < select(SIDE_STEADY_PULL, SIDE_NEAR, isFading) && any(first != vec4f());
    }
    if (!isFar || step == 2) {
      break;
    }
  }
  var score = dot(first, q);
  if (isFar) {
    let rest = boundRestRotation(joint);
    let anchored = dot(start, end) + SIDE_REST_PULL * dot(start, rest) * dot(end, rest);
    let pull = select(SIDE_STEADY_PULL, f32(SIDE_FADE_PULL), isFading) * dot(first, start) * dot(q, end);
    score += select(pull, -pull, anchored < 0);
  }
  return select(q, -q, score < 0);
}

// Running sums over a layer's rotations q with weights w.
struct RotationSums {
  // Of w q, and of w.
  sum: vec4f,
  total: f32,
  // The ten distinct second moments: of w q[i] q[i], w q[i] q[i + 1] and w q[i] q[i + 2].
  squares: vec4f,
  neighbours: vec4f,
  opposites: vec2f,
}

fn addRotation(sums: ptr<function, RotationSums>, q: vec4f, weight: f32) {
  let weighted = q * weight;
  (*sums).sum += weighted;
  (*sums).total += weight;
  (*sums).squares += weighted * q;
  (*sums).neighbours += weighted * q.yzwx;
  (*sums).opposites += weighted.xy * q.zw;
}

// The weighted mean on the sphere, which for two samples is their slerp. A normalised sum alone leans toward
// the heavier side, by 0.9° where two rotations are 90° apart. The second moments correct that without another
// pass over the samples, and like the sum they do not depend on the order.
fn meanRotation(sums: RotationSums) -> vec4f {
  let size = length(sums.sum);
  let mean = sums.sum * (1 / size);
  let moment = sums.squares * mean + sums.neighbours * mean.yzwx + sums.neighbours.wxyz * mean.wxyz
    + sums.opposites.xyxy * mean.zwxy;
  let correction = 1.0 / 3 + 0.25 * (1 - size / sums.total);
  return normalize(sums.sum + (sums.sum - moment) * correction);
}

struct LayerRotation {
  rotation: vec4f,
  weight: f32,
}

fn blendLayerRotation(joint: u32, first: u32, end: u32) -> LayerRotation {
  var sums = RotationSums();
  // Of the first sample that has weight on the joint.
  var leaderAnchor = Cursor();
  var leaderRotation = vec4f();
  var i = first;
  loop {
    let weight = abs(maskedWeight(i, joint));
    if (!HAS_MASKS || weight > 0) {
      let q = sampleOnBlendSide(samples[i].cursor, samples[i].anchor, leaderRotation, leaderAnchor, joint);
      if (sums.total == 0) {
        leaderAnchor = samples[i].anchor;
        leaderRotation = q;
      }
      addRotation(&sums, q, weight);
    }
    i++;
    if (i >= end) {
      break;
    }
  }
  if (HAS_MASKS && sums.total < 1e-9) {
    return LayerRotation(boundRestRotation(joint), 0);
  }
  return LayerRotation(meanRotation(sums), sums.total * sign(samples[first].weight));
}

fn crossFadeRotation(first: vec4f, joint: u32) -> vec4f {
  let second = sampleOnBlendSide(crossFade.second, crossFade.secondAnchor, first, crossFade.firstAnchor, joint);
  if (dot(first, second) > 0.5) {
    return quickSlerp(first, second, crossFade.amount);
  }
  // Over 120° apart, the quick slerp would part from the mean that other kernels and the CPU take.
  var sums = RotationSums();
  addRotation(&sums, first, 1 - crossFade.amount);
  addRotation(&sums, second, crossFade.amount);
  return meanRotation(sums);
}

// See src/bake/rig/bind-frame.ts.
fn blendBoundRotation(joint: u32) -> vec4f {
  if (IS_PLAIN) {
    var rotation = sampleRotation(crossFade.first, joint);
    if (crossFade.amount > 0) {
      rotation = crossFadeRotation(rotation, joint);
    }
    return rotation;
  }
  if (!HAS_ADDITIVE) {
    return blendLayerRotation(joint, 0, sampleCount).rotation;
  }
  var rotation: vec4f;
  var first = 0u;
  loop {
    let end = samples[first].layerEnd;
    let layer = blendLayerRotation(joint, first, end);
    if (first == 0) {
      rotation = layer.rotation;
    } else {
      let offset = quatMultiply(quatInverse(boundRestRotation(joint)), layer.rotation);
      rotation = quatMultiply(rotation, quatPower(offset, layer.weight));
    }
    first = end;
    if (first >= sampleCount) {
      break;
    }
  }
  return rotation;
}
