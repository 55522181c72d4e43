// Gives the live joints of every palette slot their rest translation and scale.

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  paletteSlot = invocation.x;
  beginScratch();
  for (var joint = 0u; joint < liveJointCount() && paletteSlot < stackScratch.capacity; joint++) {
    resetTranslationAndScale(joint);
  }
}
