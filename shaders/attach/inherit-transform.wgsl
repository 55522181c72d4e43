// In: the sockets, and record headers that count from them. Out: those headers in world space.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginHeader(invocation.x)) {
    return;
  }
  let attachment = attachments[row];
  // A readback pose has sockets of its own, in the order of its characters.
  placeChild(record, attachment, select(attachment.socket - 1 - socketPage.first, paletteSlot, frame.isReadback != 0));
}
