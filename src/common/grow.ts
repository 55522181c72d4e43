type TypedArray = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

/** `array` if it has room for `length` entries; else a longer copy, sized so that growth is amortised. */
export function grown<T extends TypedArray>(array: T, length: number): T {
  if (length <= array.length) return array;
  const Kind = array.constructor as new (length: number) => T;
  const longer = new Kind(Math.max(length, 16, Math.ceil(array.length * 1.5)));
  longer.set(array);
  return longer;
}
