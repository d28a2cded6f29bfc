import type { Bridge } from '../app/bridge.js';
import type { Profile } from './profile.js';
import { Window } from './window.js';

declare const workbench: Bridge;

export async function openWorkbench(command: string[], profile: Profile) {
  const window = await Window.open(command, profile);
  await window.page.locator('#state.running').waitFor();
  return Object.assign(window, {
    async send(text: string) {
      await window.page.getByLabel('Message').fill(text);
      await window.page.keyboard.press('Enter');
    },
    async turnIsOver(text: string | RegExp) {
      await window.see(text, '#chat');
      await window.button('Send').waitFor();
    },
    treePids: () => window.page.evaluate(async () => (await workbench.inspect()).processes.map(({ pid }) => pid)),
  });
}
