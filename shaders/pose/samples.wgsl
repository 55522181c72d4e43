// In: the character's blend list. Out: its samples as of now, with their weights and their places in the clip tables.
// MAX_BLEND_ENTRIES, HAS_MASKS and HAS_ADDITIVE are fixed per crowd, so that it runs no code that it does not need.
// IS_PLAIN promises no more than a CrossFade.

struct Sample {
  // Its index in the blend list.
  entry: u32,
  weight: f32,
  code: u32,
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

// Room for the rest pose too, which follows the last sample.
const MAX_SAMPLES = MAX_BLEND_ENTRIES + 1;

var<private> crossFade: CrossFade;
// By layer, and then heaviest first, or in a fade oldest first.
var<private> samples: array<Sample, MAX_SAMPLES>;
var<private> sampleCount: u32;
// By sample, and from MAX_SAMPLES on their anchors.
var<private> cursors: array<Cursor, 2 * MAX_SAMPLES>;
// By index in the blend list.
var<private> maskEntries: array<MaskEntry, select(1, MAX_BLEND_ENTRIES, HAS_MASKS)>;
// Whether some sample has an anchor from a fade's cut.
var<private> isFading: bool;

// How many clips of one blend a small character keeps.
const CLIPS_WHEN_SMALL = 2u;
// A sample must weigh more to count.
const MIN_WEIGHT = 1e-7;

fn readSamples() {
  let elapsed = secondsSince(blendListWord(row, BLEND_LIST_STAMP));
  let entryCount = min(openBlendList(row), MAX_BLEND_ENTRIES);
  for (var index = 0u; index < entryCount; index++) {
    isFading |= (entryDrivers(index) & DRIVERS_IS_ANCHORED) != 0;
  }
  if (IS_PLAIN) {
    readCrossFade(entryCount, elapsed);
  } else {
    chooseSamples(entryCount, elapsed);
    seekSamples(elapsed);
  }
}

fn entryCursor(index: u32, code: u32, elapsed: f32) -> Cursor {
  let clip = clipAddress(codeId(code));
  let clipTime = loopTime(entryTime(index, elapsed), clipDuration(clip), codeKind(code));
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

// `index` is as in `cursors`. Of a CrossFade, it gives all but the first sample's own.
fn cursorAt(index: u32) -> Cursor {
  if (IS_PLAIN) {
    let anchor = selectCursor(crossFade.firstAnchor, crossFade.secondAnchor, index > MAX_SAMPLES);
    return selectCursor(crossFade.second, anchor, index >= MAX_SAMPLES);
  }
  return cursors[index];
}

fn selectCursor(a: Cursor, b: Cursor, takesB: bool) -> Cursor {
  let words = select(vec3u(a.table, a.row, a.nextRow), vec3u(b.table, b.row, b.nextRow), takesB);
  return Cursor(words.x, words.y, words.z, select(a.fraction, b.fraction, takesB));
}

fn isSmall() -> bool {
  return visible.screenSize < frame.minBlendSize;
}

fn chooseSamples(entryCount: u32, elapsed: f32) {
  for (var index = 0u; index < entryCount; index++) {
    let code = entryCode(index);
    let weight = entryWeight(index, entryCount, elapsed);
    if (HAS_MASKS && codeKind(code) == ENTRY_KIND_MASK) {
      maskEntries[index] = MaskEntry(code, saturate(weight));
    } else if (select(abs(weight), weight, codeLayer(code) == 0) > MIN_WEIGHT) {
      insertSample(Sample(index, weight, code));
    }
  }
  if (isSmall()) {
    keepHeaviestSamples();
  }
}

fn seekSamples(elapsed: f32) {
  samples[sampleCount] = Sample(0, 1, REST_CLIP);
  cursors[sampleCount] = restCursor();
  if (sampleCount == 0) {
    return;
  }
  var i = 0u;
  loop {
    let cursor = entryCursor(samples[i].entry, samples[i].code, elapsed);
    cursors[i] = cursor;
    cursors[MAX_SAMPLES + i] = entryAnchor(samples[i].entry, cursor);
    i++;
    if (i >= sampleCount) {
      break;
    }
  }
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

// A sample's weight on three joints or morphs.
fn maskedWeights(sample: Sample, maskTargets: vec3u) -> vec3f {
  var weights = vec3f(sample.weight);
  var side = codeMaskSide(sample.code);
  if (HAS_MASKS && side != 0) {
    loop {
      let maskEntry = maskEntries[(side >> 1) - 1];
      let mask = codeId(maskEntry.code);
      let inside = maskEntry.amount
        * vec3f(maskWeight(mask, maskTargets.x), maskWeight(mask, maskTargets.y), maskWeight(mask, maskTargets.z));
      weights *= select(1 - inside, inside, (side & 1) != 0);
      side = codeMaskSide(maskEntry.code);
      if (side == 0) {
        break;
      }
    }
  }
  return weights;
}
