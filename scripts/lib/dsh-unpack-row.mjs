// A DSH row that copies the packages inside DSH's executable to the folder $UNPACK_TO, and then ends DSH.
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The executable's own file system cannot be read by `cpSync`, and does not tell which files are programs. @param {string} from @param {string} to */
function copy(from, to) {
  if (statSync(from).isFile()) return writeFileSync(to, readFileSync(from), { mode: 0o755 });
  mkdirSync(to, { recursive: true });
  for (const name of readdirSync(from)) copy(join(from, name), join(to, name));
}

export function apply() {
  // The script that the executable started with lies beside the packages.
  copy(join(process.argv[1] ?? '', '../node_modules'), join(process.env.UNPACK_TO ?? '', 'node_modules'));
  process.exit(0);
}
