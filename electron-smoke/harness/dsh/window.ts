import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Context } from '../check.js';
import { electron } from '../profile.js';
import { Window } from '../window.js';
import type { World } from './world.js';

const WORDS = {
  'en-US': { proceed: 'Continue', preset: /^Standard/ },
  'zh-CN': { proceed: '继续', preset: /^标准/ },
};

/** Boots the world's DSH, and opens its page at a blank session in the world's workspace. */
export async function openDsh(context: Context, world: World, language: keyof typeof WORDS = 'en-US') {
  const client = await world.boot();
  await client.rpc('workspace/create', { path: world.cwd });
  const command = [electron, join(__dirname, 'app.js'), `--url=${client.url}`, `--lang=${language}`];
  const env = { ...world.profile.env, LANGUAGE: language.replace('-', '_') };
  const window = await Window.open(command, { ...world.profile, env });
  const { page } = window;
  page.setDefaultTimeout(15_000);
  const errors: string[] = [];
  page.on('pageerror', ({ message }) => errors.push(message));
  await window.click(WORDS[language].proceed);

  return Object.assign(window, {
    client,
    async pickCodex(): Promise<void> {
      await window.click(WORDS[language].preset);
      await page.getByText('Runs this session on OpenAI Codex').click();
      await page.locator('.codex-mode:enabled').waitFor();
    },
    async send(words: string): Promise<void> {
      await page.getByRole('textbox').last().fill(words);
      await page.keyboard.press('Enter');
    },
    /** The log of the one session that has run a turn. */
    async log() {
      const { items } = await client.call('session/list', { _request: {} });
      return client.history(items.find(({ blank }: { blank: boolean }) => !blank).sessionId);
    },
    /** In light and in dark. The page must not have failed up to here. */
    async photograph(name: string): Promise<void> {
      for (const colorScheme of ['dark', 'light'] as const) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({
          path: join(context.artifacts, `dsh-${name}-${colorScheme}.png`),
          animations: 'disabled',
        });
      }
      assert.deepEqual([errors, await page.locator('[data-slot-error]').count()], [[], 0]);
    },
  });
}
