const WIDTH = 58;
/** A blend's points are easier to compare on a line each, even if the line is long. */
const POINT_WIDTH = 90;

/** Indented JSON in which whatever fits on one line stays on one. */
export function formatJson(value: unknown, indent = '', used = 0): string {
  const line = oneLine(value);
  const width =
    /^\[+-?\d/.test(line) && Array.isArray(value) && !Array.isArray(value[1]) ? POINT_WIDTH : WIDTH;
  if (typeof value !== 'object' || value === null || indent.length + used + line.length <= width) return line;
  const inner = `${indent}  `;
  const isList = Array.isArray(value);
  const lines = Object.entries(value).map(([key, item]) => {
    const label = isList ? '' : `${JSON.stringify(key)}: `;
    return inner + label + formatJson(item, inner, label.length);
  });
  return `${isList ? '[' : '{'}\n${lines.join(',\n')}\n${indent}${isList ? ']' : '}'}`;
}

function oneLine(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(oneLine).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}: ${oneLine(item)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}
