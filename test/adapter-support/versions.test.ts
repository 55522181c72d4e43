import { expect, test } from 'vitest';
import { checkVersion } from '../../src/adapter-support/versions.js';

test.each([
  ['r186', ['r99', 'r185', 'r185dev'], ['r186', 'r187dev', 'r200', 'r1000']],
  ['9.37', ['5.0.0', '8.56.2', '9.4.1', '9.36.9'], ['9.37.0', '9.37.1', '9.100.0', '10.0.0-beta.1']],
])('versions are compared with %s as numbers, with no upper limit', (oldest, older, supported) => {
  const check = (installed) => () =>
    checkVersion('start', { name: 'Host', installed, oldest, range: 'host@x' });
  for (const version of older) expect(check(version)).toThrow(`start: Host ${version} is too old`);
  for (const version of supported) expect(check(version)).not.toThrow();
});
