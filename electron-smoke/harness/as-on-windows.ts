// Usage: as-on-windows.js CODEX ARGS... The real Codex, made to answer about its sandbox as codex.exe does under Wine.
import { spawn } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const [program = '', ...args] = process.argv.slice(2);
const config = join(process.env.CODEX_HOME ?? '', 'config.toml');
const status = readFileSync(config, 'utf8').includes('[windows]') ? 'ready' : 'notConfigured';
const codex = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] }).on('close', () => process.exit());
const send = (message: object) => console.log(JSON.stringify(message));

createInterface(codex.stdout).on('line', (line) =>
  console.log(line.replace('"platformFamily":"unix"', '"platformFamily":"windows"')),
);
createInterface(process.stdin)
  .on('close', () => codex.stdin.end())
  .on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === 'windowsSandbox/readiness') return send({ id, result: { status } });
    if (method !== 'windowsSandbox/setupStart') return void codex.stdin.write(`${line}\n`);
    // The user declines Windows's prompt.
    const success = params.mode === 'unelevated';
    if (success) appendFileSync(config, '\n[windows]\nsandbox = "unelevated"\n');
    send({ id, result: { started: true } });
    const error = success ? null : 'orchestrator_helper_launch_canceled: 1223';
    send({ method: 'windowsSandbox/setupCompleted', params: { mode: params.mode, success, error } });
  });
