import { stripVTControlCharacters } from 'node:util';
import { scriptedBackend } from './backend.js';

const print = (text: string) => process.stdout.write(stripVTControlCharacters(text));

/** The window's demo, for a machine without a display. */
export async function printDemo(userData: string, useWrapper: boolean): Promise<void> {
  const {
    host,
    demoFolder = '',
    close,
  } = await scriptedBackend(userData, { launch: useWrapper ? 'node-wrapper' : 'direct' });
  try {
    const { codexVersion, pid } = await host.start();
    print(
      `Electron ${process.versions.electron} started Codex ${codexVersion} (pid ${pid}) on the scripted model.\n\n`,
    );
    const thread = await host.startThread({
      cwd: demoFolder,
      onApproval({ reason }) {
        print(`? ${reason} Accepted for this demo.\n`);
        return 'accept';
      },
    });
    const turn = await thread.startTurn('Show me around.');
    for await (const { method, params } of turn) {
      if (method === 'item/agentMessage/delta') print(params.delta);
      if (method !== 'item/completed') continue;
      const { item } = params;
      if (item.type === 'agentMessage') print('\n');
      if (item.type === 'fileChange') print(item.changes.map(({ path }) => `+ ${path}\n`).join(''));
      if (item.type === 'commandExecution') print(`$ ${item.command}\n${item.aggregatedOutput ?? ''}`);
    }
    const { status, error } = await turn.result;
    if (status !== 'completed') throw new Error(`The demo turn ${status}: ${error?.message}`);

    const report = await host.close();
    if (!report || report.survivors.length > 0)
      throw new Error(`Codex did not stop cleanly: ${JSON.stringify(report)}`);
    print(`\nStopped. ${report.treeEmpty ? 'No process is left.' : 'Every process that was seen has ended.'}\n`);
  } finally {
    await close();
  }
}
