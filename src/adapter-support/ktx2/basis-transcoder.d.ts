// What we use of the module that tools/basis-plugin.ts provides.
declare module 'virtual:basis-transcoder' {
  export interface Ktx2File {
    startTranscoding(): number;
    transcodeImage(
      out: Uint8Array,
      level: number,
      layer: number,
      face: number,
      format: number,
      alphaAsColor: number,
      channel0: number,
      channel1: number,
    ): number;
    delete(): void;
  }

  export interface Basis {
    initializeBasis(): void;
    KTX2File: new (bytes: Uint8Array) => Ktx2File;
    transcodeUASTCImage(
      format: number,
      out: Uint8Array,
      outBlocksOrTexels: number,
      blocks: Uint8Array,
      blockColumns: number,
      blockRows: number,
      width: number,
      height: number,
      level: number,
      byteOffset: number,
      byteLength: number,
      flags: number,
      hasAlpha: boolean,
      isVideo: boolean,
      outRowPitch: number,
      outRows: number,
      channel0: number,
      channel1: number,
    ): boolean;
  }

  export function createBasis(options: { wasmBinary: Uint8Array; printErr(): void }): Promise<Basis>;
  export const WASM_GZIP_BASE64: string;
}
