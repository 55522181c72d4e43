// WebGPU's flag values. Node's `webgpu` package does not make them globals.

export const BUFFER = {
  mapRead: 0x1,
  copyFrom: 0x4,
  copyTo: 0x8,
  index: 0x10,
  vertex: 0x20,
  uniform: 0x40,
  storage: 0x80,
  indirect: 0x100,
} as const;

export const MAP_READ = 0x1;

export const TEXTURE = { copyFrom: 0x1, copyTo: 0x2, sampled: 0x4, attachment: 0x10 } as const;

export const STAGE = { vertex: 0x1, fragment: 0x2, compute: 0x4 } as const;
