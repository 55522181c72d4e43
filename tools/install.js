// Installs the dependencies when they are missing or older than the lock file.
// Plain JavaScript, since it runs before anything is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const stamp = new URL('node_modules/.installed-lock', root);
const wanted = createHash('sha256')
  .update(readFileSync(new URL('package-lock.json', root)))
  .digest('hex');

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== wanted) {
  // Progress goes to stderr, so that `npm run -s bench -- --json` prints JSON alone.
  execSync('npm install --include=dev --ignore-scripts --no-save', { cwd: root, stdio: ['ignore', 2, 2] });
  writeFileSync(stamp, wanted);
}
