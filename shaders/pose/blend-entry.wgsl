// Reads the entries of the open blend list, `elapsed` seconds after its stamp. See src/blend-list/layout.ts.

fn codeId(code: u32) -> u32 { return code & 0xffff; }
fn codeKind(code: u32) -> u32 { return (code >> 16) & 3; }
fn codeMaskSide(code: u32) -> u32 { return (code >> 18) & 0xff; }
fn codeLayer(code: u32) -> u32 { return code >> 26; }

fn entryCode(index: u32) -> u32 {
  return entryWord(index, BLEND_ENTRY_CODE);
}

// Whether the list is no more than a cross-fade: no third entry, no mask entry and no additive layer.
fn isPlainList() -> bool {
  let entryCount = openBlendList(row);
  if (entryCount == 0 || entryCount > MAX_PLAIN_ENTRIES) {
    return entryCount == 0;
  }
  return isBaseSample(entryCode(0)) && isBaseSample(entryCode(entryCount - 1));
}

fn isBaseSample(code: u32) -> bool {
  return codeKind(code) != ENTRY_KIND_MASK && codeLayer(code) == 0;
}

fn entryDrivers(index: u32) -> u32 {
  return entryWord(index, BLEND_ENTRY_DRIVERS);
}

fn entryWeight(index: u32, entryCount: u32, elapsed: f32) -> f32 {
  let drivers = entryDrivers(index);
  var slope = entryFloat(index, BLEND_ENTRY_SLOPE);
  if ((drivers & DRIVERS_IS_EASED) != 0) {
    let easing = index * EASING_WORDS;
    slope += (entryFloat(entryCount, easing) + entryFloat(entryCount, easing + 1) * elapsed) * elapsed;
  }
  let weight = entryFloat(index, BLEND_ENTRY_WEIGHT) + slope * elapsed;
  let withheld = select(drivers >> DRIVERS_WITHHELD_SHIFT, 0, (drivers & DRIVERS_IS_ANCHORED) != 0);
  return weight * (1 - f32(withheld) * (1 / f32(DRIVERS_WHOLE_SHARE)));
}

// It may have run on past the clip's ends.
fn entryTime(index: u32, elapsed: f32) -> f32 {
  return entryFloat(index, BLEND_ENTRY_TIME) + entryFloat(index, BLEND_ENTRY_RATE) * elapsed;
}

fn loopTime(time: f32, duration: f32, kind: u32) -> f32 {
  let period = max(duration * select(1.0, 2.0, kind == ENTRY_KIND_PING_PONG), 1e-9);
  // A time already in range stays exact, whatever the division rounds to.
  let isInRange = kind == ENTRY_KIND_NONE || (time >= 0 && time <= period);
  let wrapped = select(time - floor(time / period) * period, time, isInRange);
  let folded = select(wrapped, period - wrapped, kind == ENTRY_KIND_PING_PONG && wrapped > duration);
  return clamp(folded, 0, duration);
}
