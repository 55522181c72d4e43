// In: the samples of samples.wgsl. Out: any channel of the local pose. Call readBlendList once, then the blend functions.

// A sample that counts on the joints at hand, with its masks applied.
struct Term {
  // The sample's index, with the TERM_ flags.
  sample: u32,
  weight: f32,
}

const TERM_SAMPLE = 0xffu;
const TERM_ENDS_LAYER = 0x100u;
// A term must weigh more to count.
const MIN_TERM_WEIGHT = 1e-9;

// In the samples' order. The base layer has at least one.
var<private> terms: array<Term, MAX_SAMPLES>;
var<private> termCount: u32;

// True if the kernel's other variant takes this character. See src/gpu/pose/kernel-choice.ts.
fn isForOtherVariant() -> bool {
  return frame.splitsBlending != 0 && isPlainList() != IS_PLAIN;
}

fn readBlendList() {
  readSamples();
  if (!IS_PLAIN && !HAS_MASKS) {
    findTerms(0);
  }
}

// They hold for every joint that has the same weight as this one in every mask.
fn findTerms(joint: u32) {
  // The rest pose, unless a sample of the base layer takes its place.
  terms[0] = Term(sampleCount | TERM_ENDS_LAYER, 1);
  termCount = 0;
  var lastLayer = 0u;
  var i = 0u;
  loop {
    let weight = maskedWeights(samples[i], vec3u(joint)).x;
    let layer = select(0, codeLayer(samples[i].code), HAS_ADDITIVE);
    if (abs(weight) > MIN_TERM_WEIGHT) {
      termCount = max(termCount, u32(layer != 0));
      if (termCount > 0 && layer == lastLayer) {
        terms[termCount - 1].sample &= TERM_SAMPLE;
      }
      terms[termCount] = Term(i | TERM_ENDS_LAYER, weight);
      termCount++;
      lastLayer = layer;
    }
    i++;
    if (i >= sampleCount) {
      break;
    }
  }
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
  let firstMorph = frame.jointCount + (entry - frame.jointCount) * MORPHS_PER_ENTRY;
  let maskTargets = select(firstMorph + vec3u(0, 1, 2), vec3u(entry), entry < frame.jointCount);
  let rest = restVector(entry, channel);
  var base = vec3f();
  var total = vec3f();
  var added = vec3f();
  var i = 0u;
  loop {
    let weight = maskedWeights(samples[i], maskTargets);
    let offset = (sampleVector(cursors[i], entry, channel) - rest) * weight;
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
// anchors. src/blend-list/blend-side.ts has the reasons for the formula. `first` is the rotation of the sample `leader`.
fn sampleOnBlendSide(sample: u32, leader: u32, first: vec4f, joint: u32) -> vec4f {
  var q: vec4f;
  var start: vec4f;
  var score: f32;
  var next = sample;
  // Few joints need the two anchors. One loop reads all three rotations, so that the kernel holds one copy of the decoder.
  for (var turn = 0; turn < 3; turn++) {
    let latest = sampleRotation(cursorAt(next), joint);
    q = select(q, latest, turn == 0);
    score = dot(first, q);
    if (turn == 2) {
      let rest = boundRestRotation(joint);
      let anchored = dot(start, latest) + SIDE_REST_PULL * dot(start, rest) * dot(latest, rest);
      let pull = select(SIDE_STEADY_PULL, f32(SIDE_FADE_PULL), isFading) * dot(first, start) * dot(q, latest);
      score += select(pull, -pull, anchored < 0);
    }
    if ((turn == 2) | (sample == leader) | (abs(score) >= select(SIDE_STEADY_PULL, SIDE_NEAR, isFading))) {
      break;
    }
    start = latest;
    next = MAX_SAMPLES + select(sample, leader, turn == 0);
  }
  return q * select(1.0, -1.0, score < 0);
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

// `meanRotation` of two, which needs only their angle. `amount` is b's share.
fn meanOfTwo(a: vec4f, b: vec4f, amount: f32) -> vec4f {
  let weights = vec2f(1 - amount, amount);
  let cosine = dot(a, b);
  let alongSum = weights + weights.yx * cosine;
  let size = sqrt(dot(weights, alongSum));
  let corrected = weights * (size + (size - alongSum) * (1.0 / 3 + 0.25 * (1 - size)));
  let unit = corrected * inverseSqrt(dot(corrected, corrected + corrected.yx * cosine));
  return a * unit.x + b * unit.y;
}

struct LayerRotation {
  rotation: vec4f,
  // Negative in a layer that subtracts.
  weight: f32,
}

// Blends the terms from `next` to the end of their layer, and moves `next` past them.
fn blendLayerRotation(joint: u32, next: ptr<function, u32>) -> LayerRotation {
  var sums = RotationSums();
  var leader = 0u;
  var first = vec4f();
  var weight = 0.0;
  loop {
    let term = terms[*next];
    let sample = term.sample & TERM_SAMPLE;
    let leads = sums.total == 0;
    leader = select(leader, sample, leads);
    let q = sampleOnBlendSide(sample, leader, first, joint);
    first = select(first, q, leads);
    addRotation(&sums, q, abs(term.weight));
    weight += term.weight;
    *next += 1;
    if ((term.sample & TERM_ENDS_LAYER) != 0) {
      break;
    }
  }
  return LayerRotation(meanRotation(sums), weight);
}

// A joint's rotation in bind space: see src/bake/rig/bind-frame.ts. With masks, `findTerms` comes first.
fn blendTerms(joint: u32) -> vec4f {
  if (IS_PLAIN) {
    var rotation = sampleRotation(crossFade.first, joint);
    if (crossFade.amount > 0) {
      rotation = meanOfTwo(rotation, sampleOnBlendSide(1, 0, rotation, joint), crossFade.amount);
    }
    return rotation;
  }
  var next = 0u;
  var rotation = blendLayerRotation(joint, &next).rotation;
  if (HAS_ADDITIVE && next < termCount) {
    let fromRest = quatInverse(boundRestRotation(joint));
    loop {
      let layer = blendLayerRotation(joint, &next);
      rotation = quatMultiply(rotation, quatPower(quatMultiply(fromRest, layer.rotation), layer.weight));
      if (next >= termCount) {
        break;
      }
    }
  }
  return rotation;
}
