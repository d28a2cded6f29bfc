import type { Overview } from '../app/api.js';
import type { Profile } from 'codex-host/testing';
import { Window } from './window.js';

declare function workbench(name: 'inspect'): Promise<Overview>;

export async function openWorkbench(command: string[], profile: Profile) {
  return asWorkbench(await Window.open(command, profile));
}

export async function asWorkbench(window: Window) {
  await window.page.locator('#state.running').waitFor();
  return Object.assign(window, {
    async send(text: string) {
      await window.page.getByLabel('Message').fill(text);
      await window.page.keyboard.press('Enter');
    },
    async turnIsOver(text: string | RegExp) {
      await window.see(text, '#chat');
      await window.button('Stop').waitFor({ state: 'hidden' });
    },
    treePids: () => window.page.evaluate(async () => (await workbench('inspect')).processes.map(({ pid }) => pid)),
  });
}
