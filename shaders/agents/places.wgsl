// Where each member's body is in this step. The first MAX_GROUPS words are each group's `firstPlace`.
// Between count.wgsl and place.wgsl, a member's word is its rank within its cell.
@group(0) @binding(0) var<storage, read_write> places: array<u32>;

// The place of a free slot, or of an attached character.
const NO_BODY = 0xffffffffu;

// The member must be alive.
fn bodyIndexOf(member: u32) -> u32 {
  return places[places[member >> SLOT_BITS] + extractBits(member, 0, SLOT_BITS)];
}
