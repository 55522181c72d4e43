// Scratch memory and state interleave palette slots in blocks, so that neighbouring invocations touch neighbouring
// addresses, and one character's data still lies close together.

// One vec4 from each slot of a block makes a cache line of 128 bytes.
const STACK_BLOCK_SLOTS = 8u;

// Where a slot's first vec4 is. Each next one is STACK_BLOCK_SLOTS further on.
fn stackSlotStart(slot: u32, vectorsPerSlot: u32) -> u32 {
  let lane = slot & (STACK_BLOCK_SLOTS - 1);
  return (slot - lane) * vectorsPerSlot + lane;
}
