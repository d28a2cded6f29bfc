// For `npm run smoke`: it clicks through the packaged app until the scripted model has answered.
import { chromium } from 'playwright-core';

/** @type {import('codex-host/testing').Drive} */
export default async function drive({ cdpUrl, inMain, cwd, answer }) {
  const [windows] = (await chromium.connectOverCDP(cdpUrl)).contexts();
  const page = windows.pages()[0] ?? (await windows.waitForEvent('page'));
  // The second button of the native dialog is Allow.
  await inMain(({ dialog }) => void (dialog.showMessageBox = async () => ({ response: 1 })));
  await page.getByPlaceholder('Folder').fill(cwd);
  await page.getByRole('button', { name: 'New conversation' }).click();
  await page.getByPlaceholder('Message').fill('Hello.');
  await page.getByRole('button', { name: 'Send' }).click();
  await page.getByText(answer).waitFor();
}
