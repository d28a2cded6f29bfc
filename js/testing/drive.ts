import type { ModelStub } from './model-stub.js';

/** The default export of a module for `codex-host smoke --drive`. It makes the app start a turn, once in each run. */
export type Drive = (context: DriveContext) => unknown;

export interface DriveContext {
  /** In the second run, the app is killed in place of the model's answer. What the drive throws from then on is ignored. */
  run: 'normal' | 'killed';
  /** For Playwright's `chromium.connectOverCDP()`. Reading it throws unless the app is an Electron app. */
  cdpUrl: string;
  /**
   * Runs a function in Electron's main process, with the `electron` module, such as to answer a native dialog. The function
   * can capture nothing, and its argument and result cross as JSON. It needs the fuse `EnableNodeCliInspectArguments`.
   */
  // oxlint-disable-next-line typescript/no-explicit-any -- This package does not depend on Electron's types.
  inMain<Argument, Result>(
    run: (electron: any, argument: Argument) => Result,
    argument?: Argument,
  ): Promise<Awaited<Result>>;
  /** Replies that are pushed come before the usual answer. */
  model: ModelStub;
  /** What the model says when it has no other reply. */
  answer: string;
  /** An empty folder for a thread to work in. */
  cwd: string;
  /** The app's environment, and the id of the process that the command started. */
  env: Record<string, string>;
  pid: number;
  /** Aborted when the run is over. */
  signal: AbortSignal;
}
