// In: the sockets, and record headers that count from them. Out: those headers in world space.
@group(0) @binding(0) var<storage, read> sockets: array<Socket>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginHeader(invocation.x)) {
    return;
  }
  let attachment = attachments[row];
  // A readback pose has sockets of its own, in the order of its characters.
  let index = select(attachment.socket - 1 - socketPage.first, paletteSlot, frame.isReadback != 0);
  if (attachment.socket == 0 || index >= socketPage.capacity) {
    return;
  }
  let own = recordMatrix(record);
  let toSocket = withTranslation(own, positionOf(own) + recordRemainder(record)) * attachment.scale;
  let toWorld = affineMultiply(sockets[index].matrix, toSocket);
  // The offset from the parent is no larger than the parent, so the remainder holds it without loss.
  storeRecordMatrix(record, withTranslation(toWorld, sockets[index].origin), positionOf(toWorld));
}
