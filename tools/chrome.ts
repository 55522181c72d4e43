// Finds or installs Chrome, and starts it with a WebGPU adapter: hardware if there is one, else SwiftShader.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { delimiter, join } from 'node:path';
import puppeteer, { type Browser } from 'puppeteer';

const COMMANDS = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];
const USUAL_PLACES = [
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/opt/google/chrome/chrome',
  '/snap/bin/chromium',
  ...['PROGRAMFILES', 'PROGRAMFILES(X86)', 'LOCALAPPDATA'].map((variable) =>
    join(process.env[variable] ?? '', 'Google/Chrome/Application/chrome.exe'),
  ),
];
const isRoot = process.getuid?.() === 0;
const COMMON_FLAGS = [
  '--enable-unsafe-webgpu',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  '--disable-quic',
  ...(isRoot ? ['--no-sandbox'] : []),
];
const HARDWARE_FLAGS = [
  '--enable-gpu',
  ...(process.platform === 'linux' ? ['--enable-features=Vulkan'] : []),
];
// The watchdog would take a long software dispatch for a hung GPU.
const SWIFTSHADER_FLAGS = [
  '--enable-features=Vulkan',
  '--use-vulkan=swiftshader',
  '--use-angle=swiftshader',
  '--disable-gpu-watchdog',
];

function findInstalledChrome(): string | undefined {
  const setting = process.env.CHROME_PATH ?? process.env.PUPPETEER_EXECUTABLE_PATH;
  if (setting) {
    if (!existsSync(setting)) throw new Error(`Chrome is set to "${setting}", which does not exist.`);
    return setting;
  }
  const folders = (process.env.PATH ?? '').split(delimiter);
  const onPath = COMMANDS.flatMap((command) => folders.map((folder) => join(folder, command)));
  return [...onPath, ...USUAL_PLACES, puppeteer.executablePath()].find((path) => existsSync(path));
}

function tryToRun(command: string): void {
  try {
    execSync(command, {
      stdio: ['ignore', 2, 2],
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  } catch {
    console.error(`"${command}" failed.`);
  }
}

/** The path of Chrome or Chromium, which is installed first if there is none. */
export function ensureChrome(): string {
  const sudo = isRoot ? '' : 'sudo -n ';
  const installers = [
    ...(existsSync('/usr/bin/apt-get')
      ? [`${sudo}apt-get update && ${sudo}apt-get install -y chromium`]
      : []),
    'npx puppeteer browsers install chrome',
  ];
  for (;;) {
    const path = findInstalledChrome();
    if (path) return path;
    const installer = installers.shift();
    if (!installer)
      throw new Error('Chrome could not be found or installed. Set CHROME_PATH to its executable.');
    tryToRun(installer);
  }
}

async function hasHardwareAdapter(browser: Browser): Promise<boolean> {
  // WebGPU needs a secure context, which about:blank is not.
  const server = createServer((_, response) => response.end('<!doctype html>'));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    const found = await page.evaluate(
      'navigator.gpu?.requestAdapter().then((a) => a?.info.isFallbackAdapter === false)',
    );
    await page.close();
    return found === true;
  } finally {
    server.close();
  }
}

/** Starts headless Chrome. Set PHALANX_ADAPTER=software to use SwiftShader even where there is a GPU. */
export async function launchChrome(extraFlags: readonly string[] = []): Promise<Browser> {
  const executablePath = ensureChrome();
  const launch = (flags: readonly string[]): Promise<Browser> =>
    puppeteer.launch({
      executablePath,
      args: [...COMMON_FLAGS, ...flags, ...extraFlags],
      protocolTimeout: 0,
      timeout: 120_000,
    });
  if (process.env.PHALANX_ADAPTER !== 'software') {
    const browser = await launch(HARDWARE_FLAGS);
    if (await hasHardwareAdapter(browser)) return browser;
    await browser.close();
  }
  return launch(SWIFTSHADER_FLAGS);
}
