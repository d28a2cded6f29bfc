// The app whose endings doctor tries. It starts a turn with full access, and then does as it is told until doctor disconnects.
import { messageOf } from '../../errors.js';
import { CodexHost } from '../../host.js';
import type { HostOptions } from '../../types/host.js';

export type Order = 'narrow' | 'close' | 'kill server' | 'kill guardian';

/** It comes once when the turn has ended, and once for each order. */
export interface Answer {
  problem?: string;
}

function answer(work: Promise<unknown>): void {
  // doctor may have stopped listening.
  const tell = (message: Answer) => process.connected && process.send?.(message);
  work.then(
    () => tell({}),
    (error) => tell({ problem: messageOf(error) }),
  );
}

async function begin({ options, cwd }: { options: HostOptions; cwd: string }): Promise<void> {
  const host = new CodexHost(options);
  process.once('disconnect', () => host.close().finally(() => process.exit()));
  const opening = host.startThread({ cwd, mode: 'danger-full-access' });
  const kill = async (wanted: string) => {
    const found = (await host.inspect()).processes.find(({ role }) => role === wanted);
    if (!found) throw new Error(`inspect() shows no ${wanted}.`);
    process.kill(found.pid, 'SIGKILL');
  };
  const orders: Record<Order, () => Promise<unknown>> = {
    narrow: async () => (await opening).setMode('read-only'),
    close: () => host.close(),
    'kill server': () => kill('server'),
    'kill guardian': () => kill('guardian'),
  };
  process.on('message', (order: Order) => answer(orders[order]()));
  const thread = await opening;
  await (
    await thread.startTurn('Go.')
  ).result;
}

process.once('message', (request: Parameters<typeof begin>[0]) => answer(begin(request)));
