import { smoke } from './lib/workbench.mjs';

smoke(...process.argv.slice(2));
