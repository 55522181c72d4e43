// The lengths of the first palette page's draw lists.
@group(0) @binding(0) var<storage, read_write> drawCounts: array<u32, MAX_LISTS>;

// A kernel does this, since a clear would cost the main thread as much as a dispatch does.
fn emptyDrawLists(invocation: u32) {
  for (var list = invocation; invocation < WORKGROUP_SIZE && list < MAX_LISTS; list += WORKGROUP_SIZE) {
    drawCounts[list] = 0;
  }
}
