// The ways in which an app takes rights away, and what Codex says afterwards.
import { READ_ONLY } from './real.js';

export const ENDINGS = {
  'interrupt()': (_, turn) => turn.interrupt(),
  'a narrowing': (thread) => thread.setMode(READ_ONLY),
  'release()': (thread) => thread.release(),
};

/** Those that end all of a thread's work. */
export const UNLOADINGS = ['a narrowing', 'release()'];

export const loadedThreads = async (host) => (await host.request('thread/loaded/list')).data;
