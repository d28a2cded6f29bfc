// The parts of Electron that are used here. The package does not depend on Electron's types.
import type { Port } from '../client/port.js';
import { invalid } from '../errors.js';

export interface Frame {
  url: string;
  postMessage(channel: string, message: unknown, ports: never[]): void;
}

/** Electron's `WebContents`. */
export interface WebContents {
  id: number;
  mainFrame: unknown;
  ipc: { on(channel: string, listener: (event: { senderFrame: Frame | null }, request: unknown) => void): unknown };
}

export interface UtilityProcess {
  postMessage(message: unknown, ports?: Port[]): void;
  on(event: 'message', listener: (message: never) => void): unknown;
  on(event: 'exit', listener: (code: number) => void): unknown;
  kill(): boolean;
}

export interface ParentPort {
  postMessage(message: unknown): void;
  on(event: 'message', listener: (event: { data: never; ports: Port[] }) => void): unknown;
}

interface Electron {
  app: { getPath(name: 'userData'): string; whenReady(): Promise<void> };
  utilityProcess: { fork(path: string, args: string[], options: object): UtilityProcess };
  MessageChannelMain: new () => { port1: Port; port2: Port };
}

export function electron(caller: string): Electron {
  if ((process as { type?: string }).type !== 'browser') throw invalid(`${caller} is for Electron's main process.`);
  return require('electron');
}
