/** Any value, for a message. `String` alone throws on a deeply nested list and on an object with no prototype. */
export function toText(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? '(a list)' : '(an object)';
}
