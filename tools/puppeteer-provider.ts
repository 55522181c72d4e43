// Lets vitest run test files inside a browser that puppeteer drives.
import { defineBrowserProvider } from '@vitest/browser';
import type { Browser } from 'puppeteer';
import type { BrowserProviderOption } from 'vitest/node';

export function puppeteerProvider(launch: () => Promise<Browser>): BrowserProviderOption {
  return defineBrowserProvider({
    name: 'puppeteer',
    providerFactory() {
      let browser: Promise<Browser> | undefined;
      return {
        name: 'puppeteer',
        supportsParallelism: false,
        getCommandsContext: () => ({}),
        async openPage(_session, url) {
          browser ??= launch();
          const page = await (await browser).newPage();
          await page.goto(url, { timeout: 0 });
        },
        async close() {
          await (await browser)?.close();
        },
      };
    },
  });
}
