// A conversation that leaves a daemon and an MCP server, neither of which ends when it is asked to.
import { basename, join } from 'node:path';
import type { ThreadOptions } from 'codex-host';
import { type Step, execEscalated, pause, text } from 'codex-host/testing';

/** The scripted model and the thread's options know the demo by its folder. */
export const LEFTOVERS_FOLDER = 'stubborn-processes';
const SCRIPT = join(__dirname, 'stubborn.js');
const TIME_TO_STOP_MS = 8000;

export function leftoversOptions(cwd: string): Partial<ThreadOptions> {
  const server = {
    command: process.execPath,
    args: [SCRIPT, 'mcp'],
    env: { ELECTRON_RUN_AS_NODE: '1' },
    required: true,
  };
  return basename(cwd) === LEFTOVERS_FOLDER ? { config: { 'mcp_servers.stubborn': server } } : {};
}

/** `output` is the command's, once it has run. */
export function leftoversReply(output: unknown): Step[] {
  if (output === undefined) {
    return [
      execEscalated(daemonCommand(), {
        justification: 'May I start a daemon? In the sandbox it would end with its command.',
      }),
    ];
  }
  if (!String(output).includes('exited with code 0'))
    return [text('No daemon was started. The MCP server is running.')];
  return [
    text(
      'The daemon and the MCP server are in the tree, and ignore SIGTERM. **Stop** ends the daemon with this turn.',
      { phase: 'commentary' },
    ),
    pause(TIME_TO_STOP_MS),
    text(
      'Both have outlived the turn. Choose **Read only**, or press **Kill guardian**, to end them. Left alone, each ends after a minute.',
    ),
  ];
}

function daemonCommand(): string {
  const isPowerShell = process.platform === 'win32';
  const quoted = [process.execPath, SCRIPT].map((path) => `'${path.replaceAll("'", isPowerShell ? "''" : "'\\''")}'`);
  return `${isPowerShell ? '$env:ELECTRON_RUN_AS_NODE=1; &' : 'ELECTRON_RUN_AS_NODE=1'} ${quoted.join(' ')} daemon`;
}
