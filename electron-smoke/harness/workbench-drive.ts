// For `codex-host smoke --drive`.
import type { DriveContext } from 'codex-host/testing';
import { chromium } from 'playwright-core';

export default async function drive({ cdpUrl, inMain, cwd, answer }: DriveContext): Promise<void> {
  const [windows] = (await chromium.connectOverCDP(cdpUrl)).contexts();
  const page = windows?.pages()[0] ?? (await windows?.waitForEvent('page'));
  if (!page) throw new Error('The app has no window.');
  await inMain(({ dialog }, folder) => void (dialog.showOpenDialog = async () => ({ filePaths: [folder] })), cwd);
  await page.locator('#state.running').waitFor();
  await page.getByLabel('Message').fill('Hello.');
  await page.keyboard.press('Enter');
  await page.locator('#chat').getByText(answer).waitFor();
}
