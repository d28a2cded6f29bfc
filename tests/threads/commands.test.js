import { exec, execEscalated, pause } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { next, record } from '../support/events.js';
import { ASK, FULL, READ_ONLY, VERSIONS, real } from '../support/real.js';

const inBackground = ({ command }) => exec(command, { yield_time_ms: 250 });
const awaited = ({ command }) => exec(command, { yield_time_ms: 30_000 });

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each([ASK, FULL])("in %s, Stop ends this turn's commands and spares an earlier dev server", async (mode) => {
    const { start, run, stub, sleeper } = await real({ version });
    const [devServer, background, foreground] = [sleeper(), sleeper(), sleeper()];
    const thread = await start({ mode });
    await run(thread, inBackground(devServer));
    stub.push(inBackground(background), awaited(foreground));
    const turn = await thread.startTurn('go');
    await expect.poll(foreground.isRunning).toBe(true);

    await turn.interrupt();
    await expect
      .poll(() => [background.isRunning(), foreground.isRunning()], { timeout: 2000 })
      .toEqual([false, false]);
    expect(devServer.isRunning()).toBe(true);
    const [listed, ...others] = await thread.commands();
    expect([listed.command, listed.threadId, others]).toEqual([
      expect.stringContaining(devServer.command),
      thread.id,
      [],
    ]);

    await thread.stopCommand(listed.processId);
    await expect.poll(devServer.isRunning).toBe(false);
    expect(await thread.commands()).toEqual([]);
    await thread.stopCommand(listed.processId);
  });

  test.each(['cancel', 'release', 'narrowing'])('%s ends running commands', async (how) => {
    const { start, run, stub, sleeper } = await real({ version });
    const command = sleeper();
    let wasRunning;
    const thread = await start({ onApproval: () => ((wasRunning = command.isRunning()), 'cancel') });
    if (how === 'cancel') {
      stub.push(inBackground(command), execEscalated('true'));
      expect((await (await thread.startTurn('go')).result).status).toBe('interrupted');
    } else {
      await run(thread, inBackground(command));
      wasRunning = command.isRunning();
      await (how === 'release' ? thread.release() : thread.setMode(READ_ONLY));
    }
    expect(wasRunning).toBe(true);
    await expect.poll(command.isRunning, { timeout: 2000 }).toBe(false);
  });

  test('a command that is just starting does not slip past Stop', async () => {
    const { start, stub, sleeper } = await real({ version, fallback: pause() });
    const thread = await start({ mode: FULL });
    const commands = [];
    for (let delay = 0; delay < 200; delay += 10) {
      const command = sleeper();
      commands.push(command);
      const asked = new Promise((resolve) => stub.push(() => (setTimeout(resolve, delay), awaited(command))));
      const turn = await thread.startTurn('go');
      await asked;
      await turn.interrupt();
    }
    await expect.poll(() => commands.filter((command) => command.isRunning()), { timeout: 3000 }).toEqual([]);
  });
});

test('a running command holds off the idle stop until it ends', async () => {
  const { host, start, run } = await real({ idleMs: 200 });
  const exits = record(host, 'exit');
  const thread = await start();
  const finished = next(
    thread,
    'notification',
    ({ method, params }) => method === 'item/completed' && params.item.type === 'commandExecution',
  );
  await run(thread, exec('sleep 2', { yield_time_ms: 250 }));
  expect((await finished).params.item.exitCode).toBe(0);
  expect(exits).toEqual([]);
  expect((await next(host, 'exit')).reason).toBe('idle');
  expect(await thread.commands()).toEqual([]);
});
