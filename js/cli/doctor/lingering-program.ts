// Run by the scripted model: PORT SHAPE... It leaves a process of each shape, which stays while it is connected to doctor.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';

const [port = '', ...words] = process.argv.slice(2);

function start(role: string, shape: string, env = process.env) {
  const options = { detached: shape !== 'child', env, stdio: 'ignore', windowsHide: true } as const;
  return spawn(process.execPath, [__filename, port, role, shape], options);
}

const [role, shape = ''] = words;
if (role === 'stay') {
  if (shape === 'deaf') for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT']) process.on(signal, () => {});
  const socket = connect(Number(port), '127.0.0.1').on('error', () => {});
  socket
    .on('close', () => process.exit())
    .resume()
    .write(shape);
} else if (role === 'fork') {
  const { SystemRoot, ELECTRON_RUN_AS_NODE } = process.env;
  start('stay', shape, shape === 'bare' ? { SystemRoot, ELECTRON_RUN_AS_NODE } : undefined).unref();
} else {
  for (const each of words) start(['orphan', 'bare'].includes(each) ? 'fork' : 'stay', each);
}
