import { setTimeout as sleep } from 'node:timers/promises';
import { CodexHost } from 'codex-host';
import { audit, count, ownChild, settles, signal } from './checks.js';

const HANDSHAKE = `read line; echo '{"id":1,"result":{}}'`;
const SERVERS = [
  `${HANDSHAKE}; cat >/dev/null`,
  `${HANDSHAKE}; exit 3`,
  `trap '' TERM; ${HANDSHAKE}; sleep 30; true`,
  `(setsid sh -c 'sleep 30; true' "$0" &); ${HANDSHAKE}; cat >/dev/null`,
  'sleep 30; true',
];

/** Starts and ends servers, closing in every state. */
export async function cycles(random, marker, total) {
  for (let cycle = 0; cycle < total; cycle++) {
    const launch = { command: 'sh', args: ['-c', random.pick(SERVERS), marker] };
    const host = new CodexHost({ clientInfo: { name: 'soak', version: '1' }, launch, graceMs: 20, startTimeoutMs: 60 });
    const close = audit(host);
    const pending = [ownChild(), settles('start', host.start())];
    const moment = random.below(5);
    if (moment === 1) await sleep(random.below(6));
    if (moment > 1) await pending[1];
    if (moment === 3) pending.push(settles('stop', host.stop()), settles('restart', host.start()));
    if (moment === 4) {
      const victim = random.pick((await host.inspect()).processes.slice(0, 3));
      if (victim) signal(victim.pid, 'SIGKILL');
    }
    await Promise.all([close(), ...pending]);
    count('cycles');
  }
}
