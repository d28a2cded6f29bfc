import { startApp } from './processes.js';
import { fixture, scratch } from './scratch.js';

export function electronBinary() {
  if (!process.env.CODEX_HOST_ELECTRON) throw new Error('Run this through `npm test`, which provides Electron.');
  return process.env.CODEX_HOST_ELECTRON;
}

export const ELECTRON_FLAGS = [
  '--no-sandbox',
  '--disable-gpu',
  '--disable-background-networking',
  '--disable-component-update',
];

export function startElectron(main, input, { flags = [], env } = {}) {
  const { base } = scratch();
  const args = [...ELECTRON_FLAGS, `--user-data-dir=${base}`, ...flags, fixture(main)];
  return startApp(electronBinary(), args, {
    env: { ...process.env, HOME: base, INPUT: JSON.stringify(input), ...env },
  });
}
