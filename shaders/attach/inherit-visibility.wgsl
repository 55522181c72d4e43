// Before culling. In: the sockets. Out: an attached character is seen by the views that see its parent, whose bounds
// include it.
@group(0) @binding(0) var<storage, read> sockets: array<Socket>;
@group(0) @binding(1) var<storage, read_write> visibility: array<VisibilityRecord>;
// Each character's Socket.parentIdentity in the last pose.
@group(0) @binding(2) var<storage, read_write> parentIdentities: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (!beginRow(invocation.x)) {
    return;
  }
  let attachment = attachments[row];
  let index = attachment.socket - 1 - socketPage.first;
  if (index >= socketPage.capacity) {
    return;
  }
  let socket = sockets[index];
  var found = visibility[row];
  found.flags = (found.flags & ~VIEW_BITS) | socket.seenBy;
  // Per metre: classify.wgsl multiplies by the character's own size.
  found.screenSize = select(socket.screenSize * attachment.restScale, FULL_SIZE, socket.screenSize >= FULL_SIZE);
  // When the parent teleports, the child teleports too, so its springs and motion vectors start afresh.
  found.paletteSlot = select(0, found.paletteSlot, parentIdentities[row] == socket.parentIdentity);
  visibility[row] = found;
  parentIdentities[row] = socket.parentIdentity;
}
