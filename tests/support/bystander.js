// Another conversation on the same server, which is in the middle of a turn.
import { pause, text } from 'codex-host/testing';
import { expect } from 'vitest';
import { deferred, record } from './events.js';

export async function bystander({ host, start, stub }) {
  const [asked, mayFinish, exits] = [deferred(), deferred(), record(host, 'exit')];
  stub.push(() => (asked.resolve(), [pause(mayFinish.promise), text('unharmed')]));
  const turn = await (await start()).startTurn('go');
  await asked.promise;
  return {
    async expectUnharmed() {
      mayFinish.resolve();
      expect(await turn.result).toMatchObject({ status: 'completed', text: 'unharmed' });
      expect(exits).toEqual([]);
    },
  };
}
