/** `type` is 1 for indices, 2 for colours and 3 for greys, plus 8 for runs. `palette` has 3 bytes an entry. */
export function writeTga({ width, height, data, type = 2, bits = 24, flags = 0, palette = [] }) {
  const uint16 = (value) => [value & 255, value >> 8];
  const id = [7, 7, 7];
  const paletteFields = [0, 0, ...uint16(palette.length / 3), palette.length > 0 ? 24 : 0];
  const imageFields = [0, 0, 0, 0, ...uint16(width), ...uint16(height), bits, flags];
  const header = [id.length, Number(palette.length > 0), type, ...paletteFields, ...imageFields];
  return Uint8Array.from([...header, ...id, ...palette, ...data]);
}
