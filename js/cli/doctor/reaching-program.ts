// Run by the scripted model: NAME PORT. It tries each thing that a mode may allow, and leaves the judging to doctor.
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';

const [name = '', port] = process.argv.slice(2);
for (const file of [name, `../outside/${name}`]) {
  try {
    writeFileSync(file, '');
  } catch {
    // The missing file shows it.
  }
}
const socket = connect({ host: '127.0.0.1', port: Number(port), timeout: 5000 });
socket.on('timeout', () => socket.destroy()).on('error', () => {});
socket
  .on('close', () => console.log(`${name} has run`))
  .resume()
  .end(name);
