import assert from 'node:assert/strict';
import type { Checks } from '../check.js';
import { expectGone, isRunning } from '../profile.js';
import { until } from '../run.js';
import { open, photograph } from './workbench.js';

export const debuggingChecks: Checks = {
  async 'the wire pane shows both directions as text, filters them, and counts time as the timeline does'(context) {
    const { window } = await open(context);
    const { page } = window;
    await window.send('<img src=x> zebra');
    await window.button('Allow once').waitFor();
    const timeOf = async (list: string, text: string) =>
      Number(await page.locator(`${list} li`, { hasText: text }).last().locator('time').textContent());
    await window.see('prompt opened', '#timeline');
    const opened = await timeOf('#timeline', 'prompt opened');
    await page.getByRole('tab', { name: 'Wire' }).click();
    assert.ok(Math.abs((await timeOf('#wire', '← item/commandExecution/requestApproval')) - opened) < 0.5);
    await window.see(/×\d+/, '#wire');
    await photograph(context, window, 'wire');

    await page.getByLabel('Filter').fill('ZEBRA -item/');
    assert.match((await page.locator('#wire summary').allTextContents())[0] ?? '', /→ turn\/start#\d+$/);
    assert.equal(await page.locator('#wire summary', { hasText: /item\/|initialize/ }).count(), 0);
    await page.locator('#wire summary').first().click();
    await window.see('<img src=x> zebra', '#wire');
    assert.equal(await page.locator('img').count(), 0);
  },

  async 'the demo leaves a daemon and an MCP server, which Stop, a narrowing and a killed guardian end'(context) {
    const { window } = await open(context);
    const { page } = window;
    const pidOf = async (role: string) => {
      const row = page.locator(`#processes tr.${role}`, { hasText: /…\w{6}/ });
      return Number(await row.locator('td').nth(3).textContent());
    };
    /** Returns the daemon's process id and the MCP server's. */
    const leave = async (earlier?: number) => {
      if (earlier) await page.locator('#processes').getByText(String(earlier)).waitFor({ state: 'detached' });
      await window.click('Allow once');
      await window.see('ignore SIGTERM', '#chat > :last-child');
      return [await pidOf('detached'), await pidOf('mcp-server')];
    };

    await window.click('Process demo');
    const stopped = await leave();
    await photograph(context, window, 'workbench-processes');
    await window.click('Stop');
    await window.button('Stop').waitFor({ state: 'hidden' });
    await window.see('process killed', '#timeline');
    await until('the daemon has ended', () => !isRunning(stopped[0] ?? 0));
    assert.ok(isRunning(stopped[1] ?? 0));

    await window.send('Again.');
    const narrowed = await leave(stopped[0]);
    await window.turnIsOver('Both have outlived the turn');
    assert.ok(narrowed.every(isRunning));
    await page.getByLabel('Mode', { exact: true }).selectOption('Read only');
    await expectGone(narrowed);

    await window.click('Process demo');
    const guarded = await leave(narrowed[0]);
    await window.click('Kill guardian');
    await expectGone(guarded);
    await window.see('its guardian was killed', '#timeline');
  },
};
