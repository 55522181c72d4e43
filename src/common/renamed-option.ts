import { PhalanxError } from './errors.js';

/**
 * Of an option that also has a deprecated name, the name that the caller used: `name` if neither is given.
 * Giving both is an error.
 */
export function givenName<Name extends string>(
  operation: string,
  options: Partial<Record<Name, unknown>>,
  name: Name,
  deprecatedName: Name,
): Name {
  if (options[deprecatedName] === undefined) return name;
  if (options[name] === undefined) return deprecatedName;
  throw new PhalanxError(
    'invalid-argument',
    `${operation}: both ${name} and ${deprecatedName} are given. Leave out ${deprecatedName}, which is deprecated.`,
  );
}
