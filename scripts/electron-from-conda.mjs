// Prints a folder for ELECTRON_OVERRIDE_DIST_PATH, without trying Electron's own download.
import { electronFromConda } from './lib/electron.mjs';

console.log(electronFromConda());
