// The utility process.
import { serveWindows } from 'codex-host/electron';
import { Workbench } from './workbench.js';

serveWindows((main) => Workbench.open(main));
