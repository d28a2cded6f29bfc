import { call, exec, pause } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { record } from '../support/events.js';
import { FULL, VERSIONS, real } from '../support/real.js';
import { writer } from '../support/writers.js';

/** A thread whose first turn has left a shell, with a job in the background. */
async function withShell(version) {
  const world = await real({ version });
  const [thread, earlier] = [await world.start({ mode: FULL }), writer(world.outside)];
  await world.run(thread, exec('bash --norc', { tty: true, yield_time_ms: 300 }));
  const session_id = Number(world.modelSaw().match(/session ID (\d+)/)[1]);
  const type = (chars, yield_time_ms = 250) => call('write_stdin', { session_id, chars, yield_time_ms });
  await world.run(thread, type(`${earlier.command} &\n`));
  await earlier.started();
  const heard = record(thread, 'notification');
  const reported = () => expect.poll(() => heard.some(({ method }) => method.endsWith('terminalInteraction')));
  return { ...world, thread, earlier, type, reported };
}

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(['waits for it', 'has gone on'])(
    "Stop ends a job that the turn typed into an earlier turn's shell, while the turn %s",
    async (state) => {
      const { thread, earlier, type, reported, stub, run, outside } = await withShell(version);
      const [job, next] = [writer(outside, 'timeout'), writer(outside)];
      if (state === 'waits for it') stub.push(type(`${job.command}\n`, 20_000));
      else stub.push(type(`${job.command} &\n`), pause());
      const turn = await thread.startTurn('go');
      await job.started();
      if (state === 'has gone on') await expect.poll(() => stub.requests.length).toBe(6);
      await reported().toBe(state === 'has gone on');
      await turn.interrupt();
      expect([job.isRunning(), earlier.isRunning()]).toEqual([false, true]);

      await run(thread, type(`${next.command}\n`, 1000));
      await next.started();
      expect(next.isRunning()).toBe(true);
    },
  );
});
