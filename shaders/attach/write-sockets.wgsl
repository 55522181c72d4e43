// In: the palette of a crowd that has children. Out: their sockets. An invocation per socket.

// The layout is SOCKET_SOURCE in src/gpu/attach/layout.ts.
struct SocketSource {
  // Plus 1. 0 for an unused row.
  socket: u32,
  // The parent's slot, and its joint.
  character: u32,
  joint: u32,
}

@group(0) @binding(0) var<uniform> characterPage: Page;
@group(0) @binding(1) var<storage, read> socketSources: array<SocketSource>;
@group(0) @binding(2) var<storage, read> visibility: array<VisibilityRecord>;
@group(0) @binding(3) var<storage, read> palette: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> sockets: array<Socket>;

// What `parentRecord` gives for a parent that is not in the bound page. No header is at that address.
const NO_PARENT_RECORD = 0u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
  if (invocation.x >= arrayLength(&socketSources)) {
    return;
  }
  let source = socketSources[invocation.x];
  // An unused row, or a socket or a character of an earlier page, wraps around to a huge index.
  let socket = source.socket - 1 - socketPage.first;
  let row = source.character - characterPage.first;
  if (socket >= socketPage.capacity || row >= characterPage.capacity) {
    return;
  }

  // A readback pose lists the parents in the order of their sockets.
  var paletteSlot = socket + 1;
  if (frame.isReadback == 0) {
    let parent = visibility[row];
    sockets[socket].seenBy = select(0, parent.flags & VIEW_BITS, parent.paletteSlot != 0);
    sockets[socket].screenSize = select(parent.screenSize / frame.size, FULL_SIZE, parent.screenSize >= FULL_SIZE);
    sockets[socket].parentIdentity = parent.resets ^ (source.character * 0x9e3779b9);
    paletteSlot = parent.paletteSlot;
  }
  let record = parentRecord(source.character, paletteSlot);
  if (record != NO_PARENT_RECORD) {
    let toWorld = recordMatrix(record);
    let toModel = affineMultiply(loadAffine(entryOfPose(poseOfRecord(record), source.joint)), bindMatrix(source.joint));
    sockets[socket].matrix = affineMultiply(withTranslation(toWorld, recordRemainder(record)), toModel);
    sockets[socket].origin = positionOf(toWorld);
  }
}
