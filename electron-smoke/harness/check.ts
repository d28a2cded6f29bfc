import type { Profile } from 'codex-host/testing';

export interface Context {
  tarball: string;
  /** A temporary folder, away from the checkout. */
  base: string;
  /** Logs and screenshots. */
  artifacts: string;
  /** It is removed when the check ends. */
  newProfile(): Promise<Profile>;
  afterCheck(cleanUp: () => unknown): void;
  /** The workbench, installed from the tarball. Made once. */
  installed(): Promise<string>;
  /** That workbench, packaged by electron-builder and moved. Made once. */
  packaged(): Promise<string>;
}

/** A check passes by returning. */
export type Checks = Record<string, (context: Context) => Promise<void>>;
