// In: the sockets, and a header that counts from one. Out: that header in world space.
@group(0) @binding(0) var<storage, read> sockets: array<Socket>;

// `index` is the socket's within the page. That of an earlier page wraps around to a huge one.
fn placeChild(record: u32, attachment: Attachment, index: u32) {
  if (attachment.socket == 0 || index >= socketPage.capacity) {
    return;
  }
  let own = recordMatrix(record);
  let toSocket = withTranslation(own, positionOf(own) + recordRemainder(record)) * attachment.scale;
  let toWorld = affineMultiply(sockets[index].matrix, toSocket);
  // The offset from the parent is no larger than the parent, so the remainder holds it without loss.
  storeRecordMatrix(record, withTranslation(toWorld, sockets[index].origin), positionOf(toWorld));
}
