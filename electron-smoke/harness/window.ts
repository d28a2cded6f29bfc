import { once } from 'node:events';
import { type ElectronApplication, type Locator, type Page, _electron } from 'playwright-core';
import type { Profile } from 'codex-host/testing';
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
    page.on('console', (message) => log.push(`console: ${message.text()}\n`));
    page.on('pageerror', (error) => log.push(`page error: ${error.stack}\n`));
  }

  static async open([executablePath, ...args]: string[], profile: Profile): Promise<Window> {
    const app = await _electron.launch({
      executablePath,
      args: [...args, ...profile.args],
      env: profile.env,
      cwd: profile.folder,
      colorScheme: null,
    });
    const exited = once(app.process(), 'exit');
    app.process().stderr?.on('data', (chunk) => log.push(String(chunk)));
    const window = new Window(app, await app.firstWindow(), exited);
    openWindows.add(window);
    void exited.then(() => openWindows.delete(window));
    return window;
  }

  /** The window of the same app that `open` opens. */
  async another(open: () => Promise<unknown>): Promise<Window> {
    const [page] = await Promise.all([this.app.waitForEvent('window'), open()]);
    return new Window(this.app, page, this.exited);
  }

  /** Presses this button of every native message box from now on. Returns what they have asked so far. */
  async answerDialogs(button: string): Promise<() => Promise<string[]>> {
    const asked = await this.app.evaluateHandle(({ dialog }, button) => {
      const messages: string[] = [];
      dialog.showMessageBox = async (...args: unknown[]) => {
        const { message, buttons } = args.at(-1) as { message: string; buttons: string[] };
        messages.push(message);
        return { response: buttons.indexOf(button), checkboxChecked: false };
      };
      return messages;
    }, button);
    return () => asked.jsonValue();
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
