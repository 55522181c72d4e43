// Gives the live joints of every slot their rest translation and scale.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  slot = invocation.x;
  beginScratch();
  for (var joint = 0u; joint < liveJointCount() && slot < stackScratch.capacity; joint++) {
    resetTranslationAndScale(joint);
  }
}
