// The cull counters, for a kernel that only counts their marks.
@group(0) @binding(0) var<storage, read> cullCounters: array<u32>;

fn markWord(word: u32) -> u32 {
  return cullCounters[CULL_COUNTER_WORDS + word];
}
