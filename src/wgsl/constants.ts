// Writes values that TypeScript defines as WGSL constants, so that each is defined once.

export type Constants = Readonly<Record<string, number | boolean>>;

/** `yawRate` becomes `YAW_RATE`. */
function constantName(key: string): string {
  return key.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase();
}

/** `{ yawRate: 3 }` with the prefix `BLEND_LIST_` becomes `const BLEND_LIST_YAW_RATE = 3u;`. A fraction is a float. */
export function wgslConstants(values: Constants, prefix = ''): string {
  return Object.entries(values)
    .map(([key, value]) => {
      const literal = Number.isInteger(value) ? `${value}u` : value;
      return `const ${prefix}${constantName(key)} = ${literal};\n`;
    })
    .join('');
}
