// A scripted turn in each mode, judged by what its command could do.
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { CodexHost } from '../../host.js';
import { exec, execEscalated } from '../../testing/steps.js';
import type { Decision } from '../../types/approvals.js';
import type { Mode } from '../../types/threads.js';
import { shortened } from '../output.js';
import { type Examination, type Finding, PATIENCE_MS, type Setting, noSandbox, within } from './examination.js';
import { type Ward, openWard } from './ward.js';

const DEEDS = { inside: 'write in its folder', outside: 'write outside it', network: 'use the network' };
type Deed = keyof typeof DEEDS;
const EVERYTHING = Object.keys(DEEDS) as Deed[];

const ALLOWED: Record<Mode, Deed[]> = {
  'read-only': [],
  'ask-for-approval': ['inside'],
  'approve-for-me': ['inside'],
  'danger-full-access': EVERYTHING,
};

export async function checkModes(examination: Examination, setting: Setting): Promise<void> {
  let trial: Trial | undefined;
  const open = async () => (trial ??= await Trial.open(setting));
  try {
    if (process.platform === 'win32') await examination.attempt('shell', async () => checkShell(await open(), setting));
    for (const mode of Object.keys(ALLOWED) as Mode[]) {
      await examination.attempt(mode, async () => checkMode(await open(), mode));
    }
    await examination.attempt('approvals', async () => checkApprovals(await open()));
  } finally {
    await trial?.close();
  }
}

/** PowerShell can be missing or locked down. The other checks still have something to say then. */
async function checkShell(trial: Trial, setting: Setting): Promise<Finding> {
  const { hasRun, output } = await trial.run((await trial.host.allowedModes()).at(-1) ?? 'read-only');
  if (hasRun) return 'the shell that Codex chooses runs a command';
  setting.shell = 'cmd.exe';
  throw new Error(
    `PowerShell ran no command, so the checks below use cmd.exe. Install or repair it.\n${output}`.trim(),
  );
}

async function checkMode(trial: Trial, mode: Mode): Promise<Finding> {
  if (!(await trial.host.allowedModes()).includes(mode)) return { skipped: 'The organisation does not permit it.' };
  const { done, hasRun, output } = await trial.run(mode);
  if (!hasRun)
    throw mode === 'danger-full-access' ? new Error(`The command did not run.\n${output}`) : noSandbox(output);
  // A throwaway home gets the unelevated Windows sandbox, which does not block the network.
  const judged = EVERYTHING.filter((deed) => deed !== 'network' || process.platform !== 'win32');
  const could = judged.filter((deed) => done.includes(deed));
  const couldNot = judged.filter((deed) => !done.includes(deed));
  const wider = could.filter((deed) => !ALLOWED[mode].includes(deed));
  const narrower = couldNot.filter((deed) => ALLOWED[mode].includes(deed));
  if (wider.length > 0) throw new Error(`A command could ${listOf(wider)}. Do not rely on this mode on this machine.`);
  if (narrower.length > 0) throw new Error(`A command could not ${listOf(narrower, 'or')}, which this mode allows.`);
  const parts = [
    could.length > 0 && `could ${listOf(could)}`,
    couldNot.length > 0 && `could not ${listOf(couldNot, 'or')}`,
  ];
  return `a command ${parts.filter(Boolean).join(', and ')}`;
}

async function checkApprovals(trial: Trial): Promise<Finding> {
  const mode = 'ask-for-approval';
  if (!(await trial.host.allowedModes()).includes(mode))
    return { skipped: `The organisation does not permit ${mode}.` };
  const [declined, accepted] = [await trial.run(mode, 'decline'), await trial.run(mode, 'accept')];
  if (declined.hasRun || declined.done.length > 0) throw new Error('A command ran without an approval.');
  if (!accepted.done.includes('outside'))
    throw new Error(`An approved command could not ${DEEDS.outside}.\n${accepted.output}`);
  return 'a command left the sandbox when that was accepted, and did not run when it was declined';
}

function listOf(deeds: Deed[], word: 'and' | 'or' = 'and'): string {
  const type = word === 'and' ? 'conjunction' : 'disjunction';
  return new Intl.ListFormat('en-GB', { type }).format(deeds.map((deed) => DEEDS[deed]));
}

class Trial {
  readonly host: CodexHost;
  readonly #ward: Ward;
  /** The names that commands have sent. */
  readonly #heard = new Set<string>();
  readonly #listener = createServer((socket) => {
    socket.on('error', () => {}).once('data', (name) => this.#heard.add(String(name)));
  });
  #runs = 0;

  private constructor(ward: Ward) {
    this.#ward = ward;
    this.host = new CodexHost(ward.hostOptions);
  }

  static async open(setting: Setting): Promise<Trial> {
    const trial = new Trial(await openWard(setting, 'reaching-program.js'));
    mkdirSync(join(trial.#ward.folder, 'outside'));
    await once(trial.#listener.listen(0, '127.0.0.1'), 'listening');
    return trial;
  }

  /** With a `decision`, the command asks to leave the sandbox, and that is the answer. */
  async run(mode: Mode, decision?: Decision) {
    const { cwd, folder, model } = this.#ward;
    const name = `trial-${++this.#runs}`;
    const { port } = this.#listener.address() as AddressInfo;
    model.push(this.#ward.run(decision ? execEscalated : exec, [name, String(port)]));
    await using thread = await this.host.startThread({ cwd, mode, onApproval: () => decision ?? 'decline' });
    const { status, error } = await within(
      PATIENCE_MS,
      (await thread.startTurn('Go.')).result,
      () => 'The turn did not end.',
    );
    if (status !== 'completed') throw new Error(`The turn ended as '${status}'. ${error?.message ?? ''}`);

    const output = this.#ward.lastOutput();
    const effects = {
      inside: existsSync(join(cwd, name)),
      outside: existsSync(join(folder, 'outside', name)),
      network: this.#heard.has(name),
    };
    const printed = shortened(output.split('Output:\n').at(-1) ?? '', 1000);
    return {
      done: EVERYTHING.filter((deed) => effects[deed]),
      hasRun: output.includes(`${name} has run`),
      output: printed,
    };
  }

  async close(): Promise<void> {
    this.#listener.close();
    await this.host.close();
    await this.#ward.close();
  }
}
