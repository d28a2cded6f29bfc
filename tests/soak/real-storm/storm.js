// Several users make random public calls on the real Codex while faults strike. Only the model is scripted.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CodexHost } from 'codex-host';
import { writeCodexConfig } from 'codex-host/testing';
import { launcherOf } from '../../support/codex.cjs';
import { seeded } from '../../support/random.js';
import { FAULT_EVENTS, REQUEST_TIMEOUT_MS, strikeUntilOver, watchExits } from './faults.js';
import { Jobs } from './jobs.js';
import { MODEL_EVENTS, startModel } from './model.js';
import { Referee } from './referee.js';
import { CALL_KINDS, useUntilOver } from './user.js';

const USERS = 5;
const SHORT_MS = 45_000;
/** A storm that has made its calls goes on for up to this long, until everything has happened once. */
const OVERTIME_MS = 180_000;
const EVENTS = [
  ...FAULT_EVENTS,
  ...MODEL_EVENTS,
  'write inside',
  'write outside',
  'narrowing',
  'completed turn',
  'interrupted turn',
  'answer in time',
  'answer too late',
];

/** Resolves to whether it passed. */
export async function realStorm({ seed, calls, isShort, version, keepsGoing }) {
  const [folders, referee, seeds, began] = [makeFolders(), new Referee(), seeded(seed), Date.now()];
  const title = `Storm on Codex ${version}, seed ${seed}`;
  console.log(`${title}, in ${folders.base}`);

  let [doneAt, isOver] = [Infinity, false];
  const shared = { folders, referee, jobs: new Jobs(referee, folders), conversations: new Map(), isOver: () => isOver };
  const withOwnRandom = (more) => ({ ...shared, ...more, random: seeded(seeds.below(2 ** 32)) });
  const model = await startModel(withOwnRandom());
  writeCodexConfig(folders.home, model.url, { features: { multi_agent_v2: true } });
  const host = new CodexHost({
    clientInfo: { name: 'soak', version: '1' },
    launch: { codexPath: launcherOf(version) },
    codexHome: folders.home,
    env: { HOME: folders.user },
    graceMs: 1000,
    requestTimeoutMs: REQUEST_TIMEOUT_MS,
  });
  watchExits({ host, referee });

  const seconds = () => Math.round((Date.now() - began) / 1000);
  const progress = setInterval(() => console.log(`${referee.calls} calls in ${seconds()} s`), 60_000);
  const checks = setInterval(() => {
    shared.jobs.check();
    referee.checkForHangs();
    if (isShort ? Date.now() - began >= SHORT_MS : referee.calls >= calls) doneAt = Math.min(doneAt, Date.now());
    isOver ||= Date.now() >= doneAt + (whatNeverHappened(referee).length > 0 ? OVERTIME_MS : 0);
    isOver ||= referee.hasFailed && !keepsGoing;
  }, 100);

  await Promise.all([
    strikeUntilOver(withOwnRandom({ host }), isShort ? 3000 : 12_000),
    ...Array.from({ length: USERS }, () => useUntilOver(withOwnRandom({ host }))),
  ]);
  // Every thread is released. What has outlived that gets the time to show itself.
  do await sleep(500);
  while (referee.isAnyPending);
  referee.serverHarmed();
  await referee.call('close', () => host.close());
  await model.close();
  for (const timer of [progress, checks]) clearInterval(timer);
  shared.jobs.check();
  shared.jobs.close();

  const missing = whatNeverHappened(referee);
  if (!referee.hasFailed && missing.length > 0)
    referee.fail('the storm was too mild', `It had no ${missing.join(', ')}.`);
  console.table(referee.callCounts);
  console.log(referee.eventCounts);
  console.log(`${title}: ${referee.calls} calls in ${seconds()} s`);
  if (referee.hasFailed) console.error(`It failed, and ${folders.base} is kept.`, referee.failureCounts);
  else rmSync(folders.base, { recursive: true });
  return !referee.hasFailed;
}

function whatNeverHappened({ callCounts, eventCounts }) {
  return [
    ...CALL_KINDS.filter((kind) => !callCounts[kind]?.succeeded),
    ...EVENTS.filter((event) => !eventCounts[event]),
  ];
}

/** Not in the usual temporary folder, which the sandbox leaves writable. */
function makeFolders() {
  const folders = { base: realpathSync(mkdtempSync('/var/tmp/codex-host-storm-')) };
  for (const name of ['home', 'user', 'cwd', 'outside']) mkdirSync((folders[name] = join(folders.base, name)));
  return folders;
}
