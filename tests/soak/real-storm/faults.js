// What strikes the server. One fault is over before the next begins, so every exit has one known cause or none.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { next } from '../../support/events.js';
import { signal } from '../checks.js';

export const REQUEST_TIMEOUT_MS = 6000;
const LONGEST_BRIEF_FREEZE_MS = REQUEST_TIMEOUT_MS / 4;

/** Each says whether the server has to end, and gets the pids of the server and of one guardian. */
const FAULTS = {
  'server killed': { isFatal: true, strike: ({ server }) => signal(server, 'SIGKILL') },
  'guardian killed': { isFatal: true, strike: ({ guardian }) => signal(guardian, 'SIGKILL') },
  'server frozen briefly': { strike: ({ server, random }) => freezeBriefly(server, random) },
  'guardian frozen briefly': { strike: ({ guardian, random }) => freezeBriefly(guardian, random) },
  'server frozen for good': { isFatal: true, strike: ({ server }) => signal(server, 'SIGSTOP') },
  // Nothing depends on a guardian until the tree has to end.
  'guardian frozen for good': {
    isFatal: true,
    async strike({ guardian, stop }) {
      signal(guardian, 'SIGSTOP');
      await sleep(1000);
      await stop();
    },
  },
  'server stopped': { isFatal: true, strike: ({ stop }) => stop() },
};

export const FAULT_EVENTS = Object.keys(FAULTS);

async function freezeBriefly(pid, random) {
  signal(pid, 'SIGSTOP');
  await sleep(random.below(LONGEST_BRIEF_FREEZE_MS));
  signal(pid, 'SIGCONT');
}

function parentOf(pid) {
  return Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ')[1]);
}

/** Undefined unless the server is there, below two guardians that are below this process. */
function guardiansOf(server) {
  try {
    const inner = parentOf(server);
    const outer = parentOf(inner);
    return parentOf(outer) === process.pid ? { inner, outer } : undefined;
  } catch {
    return undefined;
  }
}

export function watchExits({ host, referee }) {
  host.on('trace', (record) => {
    if (['warn', 'error'].includes(record.level)) referee.server.note(JSON.stringify(record).slice(0, 300));
  });
  host.on('exit', ({ stderr, ...report }) => {
    const details = `${JSON.stringify(report)}\n${stderr.slice(-1500)}`;
    referee.server.note(`exit: ${JSON.stringify(report)}`);
    // The calls that fail with it say why it ended, so they reach the diary first.
    if (!referee.isServerHarmed)
      setTimeout(() => referee.fail('a server ended that the storm had not harmed', details), 100);
    if (!report.treeEmpty) referee.fail('a server left processes behind', details);
    referee.serverGone();
  });
}

/** Strikes with every fault once, in a random order, and then again. */
export async function strikeUntilOver({ host, referee, random, isOver }, gapMs) {
  // Once the harmed server has ended by itself, a stop would end a healthy one.
  const stop = () => referee.isServerHarmed && referee.call('stop', () => host.stop());
  for (let left = []; ;) {
    for (const end = Date.now() + gapMs / 2 + random.below(gapMs); Date.now() < end && !isOver();) await sleep(50);
    if (isOver()) return;
    const server = (await referee.call('start', () => host.start())).value?.pid;
    const guardians = guardiansOf(server);
    if (!guardians) {
      referee.fail('start() gave no guarded server', `Its pid is ${server}.`);
      continue;
    }
    if (left.length === 0) left = [...FAULT_EVENTS];
    const [name] = left.splice(random.below(left.length), 1);
    const [{ isFatal, strike }, which] = [FAULTS[name], random.pick(['inner', 'outer'])];
    referee.server.note(name.replace('guardian', `${which} guardian`));
    if (isFatal) referee.serverHarmed();
    const exited = isFatal && referee.follow(`the exit after "${name}"`, () => next(host, 'exit'));
    await Promise.all([strike({ server, guardian: guardians[which], random, stop }), exited]);
    referee.saw(name);
  }
}
