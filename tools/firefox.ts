// Starts Firefox with WebGPU on, as a second WGSL compiler and a second implementation to test against.
import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import puppeteer, { type Browser } from 'puppeteer';

const VULKAN_DRIVERS = '/usr/share/vulkan/icd.d';

function findFirefox(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = ['firefox', 'firefox-esr'].flatMap((command) =>
    folders.map((folder) => join(folder, command)),
  );
  const path =
    process.env.FIREFOX_PATH ??
    [...onPath, '/Applications/Firefox.app/Contents/MacOS/firefox'].find((each) => existsSync(each));
  if (!path) throw new Error('Firefox was not found. Install it, or set FIREFOX_PATH.');
  return path;
}

/** On Linux without a GPU, Mesa's software driver. */
function softwareDriver(): Record<string, string> {
  if (existsSync('/dev/dri') || !existsSync(VULKAN_DRIVERS)) return {};
  const lavapipe = readdirSync(VULKAN_DRIVERS).find((file) => file.startsWith('lvp_'));
  return lavapipe ? { VK_ICD_FILENAMES: join(VULKAN_DRIVERS, lavapipe) } : {};
}

export function launchFirefox(): Promise<Browser> {
  return puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    env: { XDG_RUNTIME_DIR: tmpdir(), ...softwareDriver(), ...process.env },
    extraPrefsFirefox: { 'dom.webgpu.enabled': true, 'gfx.webgpu.ignore-blocklist': true },
    protocolTimeout: 0,
    timeout: 120_000,
  });
}
