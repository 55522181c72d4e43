// Reads clip tables. The layout and its constants come from src/gpu/clips/table-layout.ts.
// Both bindings are the same buffer.
@group(0) @binding(0) var<storage, read> clipWords: array<u32>;
@group(0) @binding(1) var<storage, read> clipDescriptors: array<vec4u>;

// A moment in a clip: between two rows of keys.
struct Cursor {
  // In descriptors. The rows are in words.
  table: u32,
  row: u32,
  nextRow: u32,
  fraction: f32,
}

fn clipDuration(table: u32) -> f32 {
  return bitcast<f32>(clipWords[table + TABLE_DURATION]);
}

// `time` is in seconds, within the clip.
fn seekClip(table: u32, time: f32) -> Cursor {
  let lastFrame = clipWords[table + TABLE_FRAME_COUNT] - 1;
  let bucketCount = clipWords[table + TABLE_BUCKET_COUNT];
  let times = table + clipWords[table + TABLE_TIMES];
  let buckets = times + lastFrame + 1;

  // The neighbouring buckets are searched too, since the division may round across a border.
  let bucket = u32(time / max(clipDuration(table), 1e-20) * f32(bucketCount));
  var low = clipWords[buckets + clamp(bucket, 1, bucketCount) - 1];
  var high = clipWords[buckets + min(bucket + 2, bucketCount)];
  while (low < high) {
    let middle = (low + high + 1) >> 1;
    if (bitcast<f32>(clipWords[times + middle]) <= time) {
      low = middle;
    } else {
      high = middle - 1;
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

fn readKeys(cursor: Cursor, descriptor: vec4u) -> KeyPair {
  let origin = bitcast<vec3f>(descriptor.xyz);
  let step = bitcast<f32>(descriptor.w & ~(HOLD | KEY_OFFSET_MASK));
  let widths = descriptor.xyz & vec3u(WIDTH_MASK);
  let word = (descriptor.w & KEY_OFFSET_MASK) >> 5;
  let starts = (descriptor.w & 31) + vec3u(0, widths.x, widths.x + widths.y);
  let fields = BitFields(starts, vec3u(2) << ~starts, (vec3u(1) << widths) - 1);
  return KeyPair(
    origin + step * readKey(cursor.row + word, fields),
    origin + step * readKey(cursor.nextRow + word, fields),
    select(cursor.fraction, 0, descriptor.w >= HOLD),
  );
}

// Three fields within two words. Shifts count modulo 32.
struct BitFields {
  starts: vec3u,
  // Times the second word, gives the bits of it that continue a field from the first.
  carries: vec3u,
  masks: vec3u,
}

fn readKey(word: u32, fields: BitFields) -> vec3f {
  let second = clipWords[word + 1];
  let low = select(vec3u(clipWords[word]), vec3u(second), fields.starts >= vec3u(32));
  return vec3f(vec3i(((low >> fields.starts) | (second * fields.carries)) & fields.masks));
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
  let bit = 1u << vectorNumber(entry, channel);
  let own = cursor.table + clipWords[listing + 1] + countOneBits(listed & (bit - 1));
  let descriptor = select(frame.restVectors + vectorNumber(entry, channel), own, (listed & bit) != 0);
  let keys = readKeys(cursor, clipDescriptors[descriptor]);
  return keys.before + (keys.after - keys.before) * keys.fraction;
}

fn unproject(point: vec3f) -> vec4f {
  let factor = 2 / (1 + dot(point, point));
  return vec4f(point * factor, factor - 1);
}

// Bound: see src/gpu/rig/bind-frame.ts.
fn sampleRotation(cursor: Cursor, joint: u32) -> vec4f {
  let keys = readKeys(cursor, clipDescriptors[cursor.table + TABLE_ROTATIONS / 4 + joint]);
  return quickSlerp(unproject(keys.before), unproject(keys.after), keys.fraction);
}

// A normalised lerp runs fast in the middle. Warping its parameter makes it a slerp, with no trigonometry.
fn quickSlerp(a: vec4f, b: vec4f, t: f32) -> vec4f {
  let cosine = dot(a, b);
  let gap = 1 - abs(cosine);
  let warped = t + t * (1 - t) * (1 - 2 * t) * gap * (1.0 / 3 + 0.1 * gap);
  let q = a * (1 - warped) + b * select(warped, -warped, cosine < 0);
  return q * inverseSqrt(dot(q, q));
}
