// A voice session on the real Codex. The voice model is scripted, and hands work to the thread.
import { once } from 'node:events';
import { exec, text } from 'codex-host/testing';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { next, record } from '../support/events.js';
import { idleStopIsHeldOff } from '../support/idle.js';
import { turnsEnded } from '../support/queue.js';
import { READ_ONLY, WORKSPACE, real } from '../support/real.js';

test.each([false, true])(
  'its turns have the mode, it holds off the idle stop, and a narrowing ends it (ephemeral: %s)',
  async (ephemeral) => {
    const voice = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    await once(voice, 'listening');
    onTestFinished(() => voice.close());
    const top = `experimental_realtime_ws_base_url = "ws://127.0.0.1:${voice.address().port}"`;
    const { host, start, stub, trial } = await real({ fallback: text('done'), config: { top }, idleMs: 300 });
    await host.signIn({ type: 'apiKey', apiKey: 'not-a-key' });
    const [thread, connected] = [await start({ ephemeral }), once(voice, 'connection')];
    const notifications = record(thread, 'notification');
    await thread.request('thread/realtime/start', { outputModality: 'audio', version: 'v1' });
    const [socket] = await connected;
    const say = (event) => socket.send(JSON.stringify(event));
    say({ type: 'session.updated', session: { id: 'session' } });
    await idleStopIsHeldOff(host, 300);

    const [{ command, effects }, ended] = [await trial(), turnsEnded(thread, 1)];
    stub.push(exec(command));
    say({ type: 'conversation.handoff.requested', handoff_id: 'one', item_id: 'one', input_transcript: 'Try it.' });
    await ended;
    expect(effects()).toEqual(WORKSPACE);

    const [hungUp, closed] = [
      once(socket, 'close'),
      next(thread, 'notification', ({ method }) => method === 'thread/realtime/closed'),
    ];
    await thread.setMode(READ_ONLY);
    await Promise.all([hungUp, closed]);
    const exited = next(host, 'exit');
    await thread.release();
    expect((await exited).reason).toBe('idle');
    expect(notifications.filter(({ method }) => method === 'thread/realtime/closed')).toHaveLength(1);
  },
);
