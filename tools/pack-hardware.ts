// npm run pack:hardware: writes the checks and the benchmark, with Node and Dawn, as one archive for Linux on x86-64.
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { buildForNode } from '../bench/build.js';

const NAME = 'phalanx-hardware';
const MAX_MIB = 55;
const ROOT = join(import.meta.dirname, '..');
const STAGE = join(ROOT, '.cache', NAME);

/** For each folder of lib/, the Debian packages whose libraries go there. node.sh and drivers.ts say when each is used. */
const PACKAGES = {
  // The Vulkan loader, and what NVIDIA's driver loads but does not bring: the GL dispatch libraries and X11's.
  graphics: `libvulkan1 libglvnd0 libegl1 libgl1 libglx0 libopengl0 libgles2
    libx11-6 libxext6 libxcb1 libxau6 libxdmcp6 libbsd0 libmd0`.split(/\s+/),
  cxx: ['libstdc++6', 'libgcc-s1'],
  libc: ['libc6'],
};
const ALL_PACKAGES = Object.values(PACKAGES).flat();
/** A library under the name that programs ask for, such as libm.so.6. */
const SONAME = /\/x86_64-linux-gnu\/[^/]+\.so\.\d+$/;

const output = (program: string, ...args: string[]): string =>
  execFileSync(program, args, { cwd: ROOT, encoding: 'utf8' });

function copy(from: string, to: string): void {
  cpSync(from, join(STAGE, to), { recursive: true, dereference: true });
}

function installPackages(): void {
  if (spawnSync('dpkg', ['--status', ...ALL_PACKAGES]).status === 0) return;
  const apt = `${process.getuid?.() === 0 ? '' : 'sudo '}apt-get`;
  execSync(`${apt} update && ${apt} install -y --no-install-recommends ${ALL_PACKAGES.join(' ')}`, {
    stdio: 'inherit',
    env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
  });
}

function copyLibraries(): void {
  for (const [folder, names] of Object.entries(PACKAGES)) {
    for (const name of names) {
      const files = output('dpkg', '--listfiles', `${name}:amd64`).split('\n');
      for (const file of files.filter((each) => SONAME.test(each)))
        copy(file, `lib/${folder}/${basename(file)}`);
      copy(`/usr/share/doc/${name}/copyright`, `licenses/${name}.txt`);
    }
  }
  // The copyright files refer to these for the licences' full texts.
  copy('/usr/share/common-licenses', 'licenses/common-licenses');
  const format = '${Package} ${Version}, from the source package ${source:Package} ${source:Version}\n';
  const versions = output('dpkg-query', '--show', '--showformat', format, ...ALL_PACKAGES);
  writeFileSync(
    join(STAGE, 'licenses/PACKAGES.txt'),
    `${versions}\n${readFileSync('/etc/os-release', 'utf8')}`,
  );
}

function copyNodeAndDawn(): void {
  const prefix = dirname(dirname(process.execPath));
  const license = ['LICENSE', 'share/doc/nodejs/LICENSE'].map((path) => join(prefix, path)).find(existsSync);
  if (!license || /libnode|libuv/.test(output('ldd', process.execPath)))
    throw new Error(`pack:hardware: ${process.execPath} is not self-contained. Use a Node from nodejs.org.`);
  copy(process.execPath, 'bin/node');
  copy(license, 'licenses/node.txt');
  const dawn = 'node_modules/webgpu';
  for (const file of ['package.json', 'index.js', 'dist/linux-x64'])
    copy(join(ROOT, dawn, file), join(dawn, file));
  copy(join(ROOT, dawn, 'LICENSE.md'), 'licenses/dawn.txt');
}

if (process.arch !== 'x64' || !existsSync('/usr/bin/dpkg')) {
  console.error(
    "pack:hardware: the archive takes this machine's Node and libraries, so build it on Debian or Ubuntu on x86-64.",
  );
  process.exit(2);
}

installPackages();
rmSync(STAGE, { recursive: true, force: true });
await buildForNode(join(STAGE, 'app'));
copy(join(STAGE, 'app/LICENSES.md'), 'licenses/bundled.md');
copy(join(ROOT, 'LICENSE'), 'licenses/phalanx.txt');
copy(join(ROOT, 'bench/hardware/files'), '.');
copyNodeAndDawn();
copyLibraries();
const commit = spawnSync('git', ['describe', '--always', '--dirty'], { cwd: ROOT, encoding: 'utf8' }).stdout;
writeFileSync(join(STAGE, 'COMMIT'), commit || 'unknown\n');

// gzip, because a bare machine may have neither xz nor zstd.
const archive = `${NAME}.tgz`;
output('tar', '--owner=0', '--group=0', '-czf', archive, '-C', dirname(STAGE), NAME);
rmSync(STAGE, { recursive: true });
const mib = statSync(join(ROOT, archive)).size / 2 ** 20;
console.log(`${archive}: ${mib.toFixed(1)} MiB`);
if (mib >= MAX_MIB) throw new Error(`pack:hardware: the archive must stay under ${MAX_MIB} MiB.`);
