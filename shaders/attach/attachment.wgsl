// Whether a character is attached or hidden. The layout is ATTACHMENT in src/gpu/attach/layout.ts.
struct Attachment {
  // Its socket plus 1. 0 for a character that has no parent.
  socket: u32,
  // Applied in the socket's space.
  scale: f32,
  // `scale` times the scale of the parent's joint at rest, in the parent's model space.
  restScale: f32,
  isHidden: u32,
  // For the CPU: the parent's crowd, and the row of that crowd's socket sources.
  parentCrowd: u32,
  source: u32,
}

@group(0) @binding(0) var<storage, read> attachments: array<Attachment>;

fn attachmentOf(row: u32) -> Attachment {
  if (frame.hasAttachments != 0) {
    return attachments[row];
  }
  return Attachment();
}
