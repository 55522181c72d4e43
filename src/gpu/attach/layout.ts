// The rows that src/crowd/attachments.ts writes and shaders/attach reads.

/** Word offsets in attachment.wgsl's `Attachment`: a row per character of the attached crowd. */
export const enum ATTACHMENT {
  socket = 0,
  scale = 1,
  restScale = 2,
  isHidden = 3,
  parentCrowd = 4,
  source = 5,
  words = 6,
}

/** Word offsets in write-sockets.wgsl's `SocketSource`: a row per socket that a parent crowd writes. */
export const enum SOCKET_SOURCE {
  socket = 0,
  character = 1,
  joint = 2,
  words = 3,
}

/** The size of socket.wgsl's `Socket`. */
export const SOCKET_BYTES = 80;
