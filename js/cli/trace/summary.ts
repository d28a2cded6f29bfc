// Answers "why did the server end" and "what is this waiting for".
import { endingOf } from '../output.js';
import { duration } from '../times.js';
import type { Server, Story, Wait } from './story.js';
import type { Timeline } from './timeline.js';

const MAX_LISTED = 20;

export function summaryOf({ stories, lastTime }: Timeline, { onlyTrouble = false } = {}): string[] {
  const used = stories.filter(({ servers }) => servers.length > 0);
  const isTrouble = ({ reason, waits = [] }: Server) => reason === 'exited' || reason === 'failed' || waits.length > 0;
  return used.flatMap((story) => [
    ...story.remarks.slice(-MAX_LISTED),
    ...story.servers
      .filter((server) => !onlyTrouble || isTrouble(server))
      .flatMap((server) => describeServer(story, server, lastTime, used.length > 1)),
  ]);
}

export function describeServer(story: Story, server: Server, now: number, namesHost: boolean): string[] {
  const name = `${namesHost ? `Host ${story.number}, server` : 'Server'} ${server.number}${server.pid ? ` (pid ${server.pid})` : ''}`;
  if (server.reason === undefined) {
    return [`${name} is running where the file ends.`, ...listed(story.waits(now), 'has been waiting')];
  }
  const ending =
    server.ended === undefined ? 'is being stopped' : `ended after ${duration(server.ended - server.began)}`;
  const isFault = server.reason === 'exited' || server.reason === 'failed';
  return [
    `${name} ${ending}: ${whyItEnded(server)}`,
    ...listed(server.waits ?? [], 'had been waiting'),
    ...(server.forced ? ['  Something did not end within the grace, and was killed.'] : []),
    ...(server.survivors ? [`  These processes could not be ended: ${JSON.stringify(server.survivors)}`] : []),
    ...(isFault && server.stderr.length > 0
      ? ['  Its stderr ends:', ...server.stderr.map((line) => `    ${line}`)]
      : []),
  ];
}

export function whyItEnded({ reason, cause, exit }: Server): string | undefined {
  switch (reason) {
    case undefined:
      return undefined;
    case 'closed':
      return 'the app called stop() or close().';
    case 'idle':
      return 'nothing had used it for idleMs.';
    case 'app gone':
      return 'the app ended without closing its host, so the guardian stopped it.';
    case 'failed':
      return `the host gave it up: ${String(cause).split('\n')[0]?.replace(/\.?$/, '.')}`;
    default:
      return exit ? `it ${endingOf(exit)}, which the host had not asked for.` : 'it exited by itself.';
  }
}

export function listed(waits: Wait[], verb: string): string[] {
  const describe = ({ what, threadId, waitedMs, waitingFor }: Wait) =>
    `  The ${what}${threadId ? ` of thread ${threadId}` : ''}, ${duration(waitedMs)} old, ${verb} for ${waitingFor}.`;
  const rest = waits.length > MAX_LISTED ? [`  And ${waits.length - MAX_LISTED} more.`] : [];
  return [...waits.slice(0, MAX_LISTED).map(describe), ...rest];
}
