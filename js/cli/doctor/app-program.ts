// The app whose endings doctor tries. It starts a turn with full access, and then does as it is told.
import { messageOf } from '../../errors.js';
import { CodexHost } from '../../host.js';
import type { HostOptions } from '../../types/host.js';

export type Order = 'narrow' | 'close' | 'kill server' | 'kill guardian';

/** It comes once when the turn has ended, and once for each order. */
export interface Answer {
  problem?: string;
}

function answer(work: Promise<unknown>): void {
  work.then(
    () => process.send?.({} satisfies Answer),
    (error) => process.send?.({ problem: messageOf(error) } satisfies Answer),
  );
}

async function begin({ options, cwd }: { options: HostOptions; cwd: string }): Promise<void> {
  const host = new CodexHost(options);
  const thread = await host.startThread({ cwd, mode: 'danger-full-access' });
  await (
    await thread.startTurn('Go.')
  ).result;
  const kill = async (wanted: string) => {
    const found = (await host.inspect()).processes.find(({ role }) => role === wanted);
    if (!found) throw new Error(`inspect() shows no ${wanted}.`);
    process.kill(found.pid, 'SIGKILL');
  };
  const orders: Record<Order, () => Promise<unknown>> = {
    narrow: () => thread.setMode('read-only'),
    close: () => host.close(),
    'kill server': () => kill('server'),
    'kill guardian': () => kill('guardian'),
  };
  process.on('message', (order: Order) => answer(orders[order]()));
}

process.once('message', (request: Parameters<typeof begin>[0]) => answer(begin(request)));
process.once('disconnect', () => process.exit());
