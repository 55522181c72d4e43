// In: the sockets, and headers of a far page that count from them. Out: those headers in world space.
@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (beginFar(invocation.x)) {
    placeChild(record, attachments[row], attachments[row].socket - 1 - socketPage.first);
  }
}
