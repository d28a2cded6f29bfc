import { once } from 'node:events';
import { type ElectronApplication, type Locator, type Page, _electron } from 'playwright-core';
import type { Profile } from './profile.js';
import { log, until } from './run.js';

/** Those still open when a check ends are photographed if it failed, and then killed. */
export const openWindows = new Set<Window>();

export class Window {
  readonly app: ElectronApplication;
  readonly page: Page;
  readonly exited: Promise<unknown>;

  private constructor(app: ElectronApplication, page: Page, exited: Promise<unknown>) {
    this.app = app;
    this.page = page;
    this.exited = exited;
  }

  static async open([executablePath, ...args]: string[], profile: Profile): Promise<Window> {
    const app = await _electron.launch({
      executablePath,
      args: [...args, ...profile.flags],
      env: profile.env,
      cwd: profile.folder,
      colorScheme: null,
    });
    const exited = once(app.process(), 'exit');
    app.process().stderr?.on('data', (chunk) => log.push(String(chunk)));
    const window = new Window(app, await app.firstWindow(), exited);
    window.page.on('console', (message) => log.push(`console: ${message.text()}\n`));
    window.page.on('pageerror', (error) => log.push(`page error: ${error.stack}\n`));
    openWindows.add(window);
    void exited.then(() => openWindows.delete(window));
    return window;
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  async click(name: string | RegExp): Promise<void> {
    await this.button(name).click();
  }

  async see(text: string | RegExp, within = 'body'): Promise<void> {
    await this.page.locator(within).getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** Clicks a button that opens the user's browser, and returns the address in place of opening it. */
  async clickForBrowser(name: string): Promise<string> {
    const pages = await this.app.evaluateHandle(({ shell }) => {
      const opened: string[] = [];
      shell.openExternal = async (url) => void opened.push(url);
      return opened;
    });
    await this.click(name);
    await until('the browser opens', () => pages.evaluate((opened) => opened.length > 0));
    return pages.evaluate((opened) => opened[0] ?? '');
  }

  async kill(): Promise<void> {
    process.kill(await this.app.evaluate(() => process.pid), 'SIGKILL');
    await this.exited;
  }

  async quit(): Promise<void> {
    await this.app.close();
    await this.exited;
  }
}
