// In: the blend list of the character in `row`, and how finely to round it. Out: a blend list that stands still, with its
// times and weights rounded, so that many characters have the same. Call chooseSteps, then quantizedEntry.

// The screen size for which the table's rates are given. Each halving of the size halves those of a blend, and the reverse.
const STEP_SIZE = 0.02;
const MAX_HALVINGS = 2.0;
// Steps from a weight of 0 to 1, for each step per second.
const WEIGHT_STEPS_PER_RATE = 32.0 / 60;
const MIN_WEIGHT_STEPS = 4.0;
// An anchor only tells which way round a blend goes, so its steps can be this many times longer.
const ANCHOR_STEP = 8.0;
// Just over 1, so that a time that is meant to be on a held key is not before it.
const PAST_KEY = 1.0000005;

struct Steps {
  // The range of the blend list that is kept.
  first: u32,
  count: u32,
  isSingle: bool,
  perSecond: f32,
  perWeight: f32,
  // On the weights of the base layer, whose sum may be anything.
  baseScale: f32,
  heaviest: u32,
  hasBase: bool,
  entryCount: u32,
  elapsed: f32,
}

struct QuantizedEntry {
  code: u32,
  time: f32,
  weight: f32,
  drivers: u32,
}

fn chooseSteps(screenSize: f32) -> Steps {
  var steps: Steps;
  steps.entryCount = openBlendList(row);
  steps.elapsed = secondsSince(blendListWord(row, BLEND_LIST_STAMP));

  var heaviestWeight = 0.0;
  var isHeaviestMasked = false;
  var baseWeight = 0.0;
  var additiveWeight = 0.0;
  var index = 0u;
  loop {
    let code = entryCode(index);
    let isSample = index < steps.entryCount && codeKind(code) != ENTRY_KIND_MASK;
    let weight = select(0, entryWeight(index, steps.entryCount, steps.elapsed), isSample);
    let isBase = codeLayer(code) == 0;
    baseWeight += select(0, max(weight, 0), isBase);
    additiveWeight += select(abs(weight), 0, isBase);
    // A clip inside a mask cannot stand for the whole body.
    if (isBase && (codeMaskSide(code) & 1) == 0 && weight > heaviestWeight) {
      heaviestWeight = weight;
      isHeaviestMasked = codeMaskSide(code) != 0;
      steps.heaviest = index;
    }
    index++;
    if (index >= steps.entryCount) {
      break;
    }
  }

  let scale = exp2(clamp(ceil(log2(screenSize / STEP_SIZE)), -MAX_HALVINGS, MAX_HALVINGS));
  steps.perWeight = max(round(poseTable.blendRate * scale * WEIGHT_STEPS_PER_RATE), MIN_WEIGHT_STEPS);
  steps.baseScale = 1 / clamp(baseWeight, 1e-7, 1);
  let otherWeight = (baseWeight - heaviestWeight) * steps.baseScale + additiveWeight;
  steps.isSingle = poseTable.blendRate == 0 || (otherWeight * steps.perWeight < 0.5 && !isHeaviestMasked);
  steps.first = select(0, steps.heaviest, steps.isSingle);
  steps.count = select(steps.entryCount, 1, steps.isSingle);
  steps.hasBase = heaviestWeight > 0;
  steps.perSecond = select(poseTable.blendRate * scale, poseTable.clipRate, steps.isSingle);
  return steps;
}

// `place` is from 0 to `steps.count`. Entries keep their places, since mask sides refer to them.
fn quantizedEntry(steps: Steps, place: u32) -> QuantizedEntry {
  let index = steps.first + place;
  let code = entryCode(index);
  let exactWeight = entryWeight(index, steps.entryCount, steps.elapsed);
  if (codeKind(code) == ENTRY_KIND_MASK && !steps.isSingle) {
    return QuantizedEntry(code, 0, roundTo(saturate(exactWeight), steps.perWeight), 0);
  }

  let isBase = codeLayer(code) == 0;
  var weight = roundTo(select(exactWeight, max(exactWeight, 0) * steps.baseScale, isBase), steps.perWeight);
  weight = select(weight, max(weight, 1 / steps.perWeight), index == steps.heaviest && steps.hasBase);
  weight = select(weight, f32(steps.hasBase), steps.isSingle);
  if (weight == 0) {
    return QuantizedEntry(REST_CLIP, 0, 0, 0);
  }

  // A light clip moves the body less, so its steps can be longer.
  let perSecond = steps.perSecond * select(select(1, 0.5, abs(weight) <= 0.25), 0.25, abs(weight) <= 0.125);
  let clip = clipAddress(codeId(code));
  let duration = clipDuration(clip);
  let exactTime = loopTime(entryTime(index, steps.elapsed), duration, codeKind(code));
  let time = roundTime(clip, duration, exactTime, perSecond);
  // The time is already within the clip, so all loop modes can share.
  let layering = select(code & ~(3u << 16), codeId(code), steps.isSingle);
  let drivers = select(roundAnchor(entryDrivers(index), duration, exactTime, time, perSecond), 0, steps.isSingle);
  return QuantizedEntry(layering | (ENTRY_KIND_NONE << 16), time, weight, drivers);
}

fn roundTo(value: f32, stepsPerUnit: f32) -> f32 {
  return round(value * stepsPerUnit) / stepsPerUnit;
}

// The last frame stays exact, since a clip may rest there. The result stays in its segment, since no other need be loaded.
fn roundTime(clip: u32, duration: f32, time: f32, perSecond: f32) -> f32 {
  let table = tableAt(clip, time);
  let start = bitcast<f32>(clipWords[table + TABLE_START]);
  return select(clamp(roundTo(time, perSecond) * PAST_KEY, start, start + tableDuration(table)), duration, time >= duration);
}

// Returns the drivers of a sample. Its anchor is rounded as a distance from its time, which its weight nearly implies,
// so that anchors add few keys.
fn roundAnchor(drivers: u32, duration: f32, exactTime: f32, time: f32, perSecond: f32) -> u32 {
  let anchor = duration * f32(drivers >> DRIVERS_WITHHELD_SHIFT) / f32(DRIVERS_LAST_ANCHOR);
  let rounded = time + roundTo(anchor - exactTime, perSecond / ANCHOR_STEP);
  let bits = u32(saturate(rounded / max(duration, 1e-9)) * f32(DRIVERS_LAST_ANCHOR));
  return select(0, DRIVERS_IS_ANCHORED | (bits << DRIVERS_WITHHELD_SHIFT), (drivers & DRIVERS_IS_ANCHORED) != 0);
}
