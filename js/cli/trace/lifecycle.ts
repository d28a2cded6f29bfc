// Reads the host's and the guardian's own records, which traces and recordings share.
import { constants } from 'node:os';
import type { RecordingEntry } from '../../testing/recording.js';
import { duration } from '../times.js';
import type { Story } from './story.js';

const LADDER = new Set(['input closed', 'terminating the rest', 'killing the rest']);
/** In a recording the messages tell the same, and more. */
const ALSO_ON_THE_WIRE = /^(request|command|prompt opened$)/;
const UNSHOWN = new Set(['line', 'time', 'pid', 'appPid', 'host', 'level', 'event', 'span', 'elapsedMs', 'promptId']);

/** Returns the record in words, if it is worth a row. */
export function followLifecycle(story: Story, entry: RecordingEntry): string | undefined {
  const event = String(entry.event);
  if (entry.outcome === 'timed out') story.remarks.push(`Codex did not answer ${entry.method} #${entry.id} in time.`);
  else if (story.isRecording && !story.isFull && ALSO_ON_THE_WIRE.test(event)) return undefined;
  followServer(story, event, entry);
  const ended = followWork(story, event, entry);
  if (event === 'unreadable line') return `${event} ${entry.line}`;
  const details = Object.entries(entry)
    .filter(([name, value]) => !UNSHOWN.has(name) && value !== undefined && String(value) !== '')
    .filter(([name]) => name !== 'server' || event === 'spawning')
    .map(([name, value]) => `${name}=${typeof value === 'string' ? value : JSON.stringify(value)}`);
  return [event + (ended ? ` after ${duration(entry.time - ended.began)}` : ''), ...details].join('  ');
}

function followServer(story: Story, event: string, entry: RecordingEntry): void {
  const { time } = entry;
  const server = () => story.server(entry.server, time);
  const beginStop = (reason: string) => {
    const stopping = server();
    stopping.reason ??= reason;
    stopping.waits ??= story.waits(time);
  };
  const end = () => {
    server().ended = time;
    story.closeAll(
      ({ kind, name }) => kind === 'stop' || name === `server ${server().number}`,
      time,
      server().reason ?? '',
    );
    // The guardian's last line may come after the first of the next server.
    if (server() === story.servers.at(-1)) story.closeAll(() => true, time, 'lost with the server');
  };
  if (LADDER.has(event)) {
    story.closeAll(({ kind }) => kind === 'stop', time, 'done');
    story.open('stop', event, event, time);
  }
  switch (event) {
    case 'spawning':
      return void story.addServer(entry.server, time);
    case 'app ending':
      story.hasAppEnded = true;
      return beginStop('app gone');
    case 'server started':
      return void (server().pid = Number(entry.serverPid));
    case 'server given up':
      return void (server().cause ??= String(entry.because));
    case 'server not started':
      Object.assign(server(), { reason: 'failed', cause: `it could not be started: ${entry.message}` });
      return end();
    case 'stopping':
      // The guardian can be first to write, and knows less.
      if (!story.hasAppEnded) server().reason = String(entry.reason);
      if (entry.reason === 'failed') server().cause ??= String(entry.cause ?? entry.error);
      beginStop(String(entry.reason));
      return server().pid === undefined && entry.reason === 'failed' ? end() : undefined;
    case 'input closed':
      if (entry.cause === 'guardianLost') server().cause ??= 'its guardian was killed';
      return beginStop({ hungUp: 'app gone', guardianLost: 'failed' }[String(entry.cause)] ?? 'exited');
    case 'server exited':
      return void (server().exit = { code: entry.code, signal: nameOf(entry.signal) });
    case 'killing the rest':
      return void (server().forced = true);
    case 'survivors left':
      server().survivors = entry.survivors;
      return end();
    case 'tree gone':
      return end();
    case 'recording full':
      story.isFull = true;
      return story.closeAll(({ kind }) => !['server', 'stop', 'turn'].includes(kind), time, 'unknown');
  }
}

function followWork(story: Story, event: string, entry: RecordingEntry) {
  const { time, id, method, server, turnId, itemId, promptId } = entry;
  const threadId = typeof entry.threadId === 'string' ? entry.threadId : undefined;
  const [request, command] = [`${server} ${id}`, `${threadId} ${itemId}`];
  switch (event) {
    case 'turn began':
      return void story.open('turn', String(turnId), `turn ${turnId}`, time, threadId);
    case 'turn ended':
      return story.close('turn', String(turnId), time, String(entry.status));
    case 'request':
    case 'request waiting':
      return void story.open('request', request, `${method} #${id}`, time - Number(entry.waitedMs ?? 0), threadId);
    case 'request ended':
      return story.close('request', request, time, String(entry.outcome));
    case 'prompt opened':
      return void story.open('prompt', String(promptId), `a prompt (${entry.kind})`, time, threadId);
    case 'prompt answered':
    case 'prompt withdrawn':
      return story.close('prompt', String(promptId), time, String(entry.decision ?? event.slice('prompt '.length)));
    case 'command started':
      return void story.open('command', command, String(itemId), time, threadId);
    case 'command ended':
      return story.close('command', command, time);
  }
  return undefined;
}

/** The guardian gives a number. Those of the usual signals are the same on Linux and macOS. */
function nameOf(signal: unknown): string | undefined {
  const usual = ['SIGHUP', 'SIGINT', 'SIGILL', 'SIGABRT', 'SIGKILL', 'SIGSEGV', 'SIGTERM'] as const;
  return signal ? (usual.find((name) => constants.signals[name] === signal) ?? `signal ${signal}`) : undefined;
}
