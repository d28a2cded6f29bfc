import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './lib/run.mjs';
import { smoke } from './lib/workbench.mjs';

const destination = join(root, 'dist/desktop', `${process.platform}-${process.arch}`);
// An earlier delivery must not pass for this one.
rmSync(destination, { recursive: true, force: true });
smoke('--deliver', destination);
