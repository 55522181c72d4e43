// Reads clip tables. The layout and its constants come from src/bake/clips/table-layout.ts.
// Both bindings are the same buffer.
@group(0) @binding(0) var<storage, read> clipWords: array<u32>;
@group(0) @binding(1) var<storage, read> clipDescriptors: array<vec4u>;

// A time in a clip: between two rows of keys.
struct Cursor {
  // In descriptors. The rows are in words.
  table: u32,
  row: u32,
  nextRow: u32,
  fraction: f32,
}

fn tableDuration(table: u32) -> f32 {
  return bitcast<f32>(clipWords[table + TABLE_DURATION]);
}

// `clip` is a clip's word in the crowd's directory, as `clipAddress` gives it.
fn clipDuration(clip: u32) -> f32 {
  if ((clip & SEGMENTED) == 0) {
    return tableDuration(clip);
  }
  let list = clip >> 2;
  return bitcast<f32>(rigWord(frame.clipsAt, list + 1 + rigWord(frame.clipsAt, list)));
}

// The table that holds a time of a clip.
fn tableAt(clip: u32, time: f32) -> u32 {
  if ((clip & SEGMENTED) == 0) {
    return clip;
  }
  let starts = (clip >> 2) + 1;
  let count = rigWord(frame.clipsAt, starts - 1);
  var low = 0u;
  var high = count;
  while (high - low > 1) {
    let middle = (low + high) >> 1;
    let isPast = bitcast<f32>(rigWord(frame.clipsAt, starts + middle)) > time;
    low = select(middle, low, isPast);
    high = select(high, middle, isPast);
  }
  return rigWord(frame.clipsAt, starts + count + 1 + low);
}

// `time` is in seconds from the clip's start. Outside the table, its nearest frame holds.
fn seekClip(table: u32, time: f32) -> Cursor {
  let lastFrame = clipWords[table + TABLE_FRAME_COUNT] - 1;
  let bucketCount = clipWords[table + TABLE_BUCKET_COUNT];
  let times = table + clipWords[table + TABLE_TIMES];
  let buckets = times + lastFrame + 1;

  // The division may round across a border, so near one, both its buckets are searched.
  let offset = max(time - bitcast<f32>(clipWords[table + TABLE_START]), 0);
  let place = offset / max(tableDuration(table), 1e-20) * f32(bucketCount);
  var low = clipWords[buckets + min(u32(place * (1 - 1e-6)), bucketCount)];
  var high = clipWords[buckets + min(u32(place * (1 + 1e-6)) + 1, bucketCount)];
  loop {
    let middle = (low + high + 1) >> 1;
    let isPast = bitcast<f32>(clipWords[times + middle]) > time;
    low = select(middle, low, isPast);
    high = select(high, max(middle, 1) - 1, isPast);
    if (low >= high) {
      break;
    }
  }

  let next = min(low + 1, lastFrame);
  let start = bitcast<f32>(clipWords[times + low]);
  let interval = bitcast<f32>(clipWords[times + next]) - start;
  let rows = table + clipWords[table + TABLE_ROWS];
  let rowWords = clipWords[table + TABLE_ROW_WORDS];
  return Cursor(table >> 2, rows + low * rowWords, rows + next * rowWords, saturate((time - start) / max(interval, 1e-20)));
}

// A channel's values at the rows on either side of a cursor.
struct KeyPair {
  before: vec3f,
  after: vec3f,
  fraction: f32,
}

// Fields are masked where they lie, and the float step makes up for their place.
fn readKeys(cursor: Cursor, descriptor: vec4u) -> KeyPair {
  let widths = descriptor.xyz & vec3u(WIDTH_MASK);
  let start = descriptor.w & 31;
  let starts = vec3u(start, start + widths.x, start + widths.x + widths.y);
  let ends = vec3u(starts.yz, starts.z + widths.z);
  // The bits of each word that are below each field's end. WGSL takes a shift count modulo 32, but GLSL leaves a
  // larger count undefined, and not every translator adds the mask.
  let below = (vec3u(1) << (ends & vec3u(31))) - 1;
  let wraps = select(vec3u(), vec3u(0xffffffff), vec3i(ends) > vec3i(31));
  let first = below | wraps;
  let second = below & wraps;
  let masks = KeyMasks(first ^ vec3u((1u << start) - 1, first.xy), second ^ vec3u(0, second.xy));

  let origin = bitcast<vec3f>(descriptor.xyz);
  let steps = bitcast<f32>(descriptor.w & ~(HOLD | KEY_OFFSET_MASK)) * powersOfHalf(starts);
  let word = (descriptor.w & KEY_OFFSET_MASK) >> 5;
  return KeyPair(
    origin + steps * readKey(cursor.row + word, masks),
    origin + steps * readKey(cursor.nextRow + word, masks),
    select(cursor.fraction, 0, (descriptor.w & HOLD) != 0),
  );
}

// Exact, unlike exp2.
fn powersOfHalf(exponents: vec3u) -> vec3f {
  return bitcast<vec3f>((127 - exponents) * 0x800000);
}

// Each of three fields' bits in two words.
struct KeyMasks {
  first: vec3u,
  second: vec3u,
}

fn readKey(word: u32, masks: KeyMasks) -> vec3f {
  let low = bitcast<vec3i>(vec3u(clipWords[word]) & masks.first);
  let high = bitcast<vec3i>(vec3u(clipWords[word + 1]) & masks.second);
  return vec3f(low) + vec3f(high) * 4294967296.0;
}

// Translations and scales, counted through all entries.
fn vectorNumber(entry: u32, channel: u32) -> u32 {
  return entry * 2 + channel - CHANNEL_TRANSLATION;
}

fn restVector(entry: u32, channel: u32) -> vec3f {
  return bitcast<vec3f>(clipDescriptors[frame.restVectors + vectorNumber(entry, channel)].xyz);
}

fn sampleVector(cursor: Cursor, entry: u32, channel: u32) -> vec3f {
  let listing = cursor.table * 4 + TABLE_ROTATIONS + frame.jointCount * 4 + (entry >> firstTrailingBit(ENTRIES_PER_LISTING)) * 2;
  let listed = clipWords[listing];
  let bit = 1u << (vectorNumber(entry, channel) & 31);
  let own = cursor.table + clipWords[listing + 1] + countOneBits(listed & (bit - 1));
  let descriptor = select(frame.restVectors + vectorNumber(entry, channel), own, (listed & bit) != 0);
  let keys = readKeys(cursor, clipDescriptors[descriptor]);
  return keys.before + (keys.after - keys.before) * keys.fraction;
}

fn unproject(point: vec3f) -> vec4f {
  let factor = 2 / (1 + dot(point, point));
  return vec4f(point * factor, factor - 1);
}

// In bind space: see src/bake/rig/bind-frame.ts.
fn sampleRotation(cursor: Cursor, joint: u32) -> vec4f {
  let keys = readKeys(cursor, clipDescriptors[cursor.table + TABLE_ROTATIONS / 4 + joint]);
  return quickSlerp(unproject(keys.before), unproject(keys.after), keys.fraction);
}

// A normalised lerp runs fast in the middle. Warping its parameter makes it a slerp, with no trigonometry.
// Both must be of unit length.
fn quickSlerp(a: vec4f, b: vec4f, t: f32) -> vec4f {
  let cosine = dot(a, b);
  let gap = 1 - abs(cosine);
  let warped = t + t * (1 - t) * (1 - 2 * t) * gap * (1.0 / 3 + 0.1 * gap);
  let toUnit = inverseSqrt(1 - 2 * warped * (1 - warped) * gap);
  let ofB = warped * toUnit;
  return a * (toUnit - ofB) + b * select(ofB, -ofB, cosine < 0);
}
