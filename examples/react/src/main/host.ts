// Runs in a utility process, so the main process does no work for a turn.
import { join } from 'node:path';
import { CodexHost } from 'codex-host';
import { createBridge } from 'codex-host/bridge';
import { serveWindows } from 'codex-host/electron';

const host = new CodexHost({ clientInfo: { name: 'codex-react-example', version: '1.0.0' } });
serveWindows(({ userData, allow }) => createBridge(host, { file: join(userData, 'conversations.json'), allow }));
