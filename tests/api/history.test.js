import { text } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { failure, next } from '../support/events.js';
import { ASK, VERSIONS, real } from '../support/real.js';

describe.each(VERSIONS)('Codex %s', (version) => {
  test('conversations can be listed, read, renamed, opened and archived after an idle stop', async () => {
    const { host, start, run, modelSaw } = await real({ version, idleMs: 1000, fallback: text('ok') });
    for (const words of ['apples', 'pears']) {
      await using thread = await start();
      for (const prompt of [words, `more ${words}`]) await (await thread.startTurn(prompt)).result;
    }
    await next(host, 'exit');

    const { data: rows } = await host.request('thread/list');
    expect(rows.map(({ preview }) => preview).toSorted()).toEqual(['apples', 'pears']);
    const { id: threadId, cwd } = rows.find(({ preview }) => preview === 'apples');
    const latest = await host.request('thread/turns/list', { threadId, limit: 1 });
    const earlier = await host.request('thread/turns/list', { threadId, limit: 1, cursor: latest.nextCursor });
    expect([latest, earlier].map(({ data }) => data[0].items[0].content[0].text)).toEqual(['more apples', 'apples']);
    await host.request('thread/name/set', { threadId, name: '水果' });

    const thread = await host.resumeThread({ threadId, cwd }, { mode: ASK });
    expect(thread.binding.turnId).toBe(latest.data[0].id);
    expect((await thread.request('thread/read')).thread.name).toBe('水果');
    await run(thread);
    expect(modelSaw()).toContain('more apples');

    await thread.request('thread/archive');
    expect((await host.request('thread/list')).data).toHaveLength(1);
    expect(await failure(thread.startTurn('hi'))).toMatchObject({
      code: 'THREAD_NOT_FOUND',
      message: expect.stringContaining('thread/unarchive'),
    });
    await host.request('thread/unarchive', { threadId });
    await run(thread);
  });

  test('a fork before any turn edits that message', async () => {
    const { host, start, run, modelSaw } = await real({ version, fallback: text('ok') });
    const thread = await start();
    const turnIds = [];
    for (const prompt of ['apples', 'pears', 'plums'])
      turnIds.push((await (await thread.startTurn(prompt)).result).binding.turnId);
    for (const [index, kept] of [
      [0, []],
      [2, ['apples', 'pears']],
    ]) {
      const fork = await host.forkThread(thread.binding, { mode: ASK, beforeTurnId: turnIds[index] });
      expect(fork.binding?.turnId).toBe(turnIds[index - 1]);
      await host.stop();
      await run(fork);
      expect(modelSaw().match(/apples|\bpears|plums/g) ?? []).toEqual(kept);
    }
  });
});
