// No sandboxed mode may read what the user's own Codex hides.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exec } from 'codex-host/testing';
import { describe, expect, test } from 'vitest';
import { childEnded, withAgents } from '../support/agents.js';
import { next } from '../support/events.js';
import { mcpToml } from '../support/mcp.js';
import { ASK, AUTO, FULL, NO_WRITES, READ_ONLY, VERSIONS, WORKSPACE, vendorOf } from '../support/real.js';

const denying = (profile, path) =>
  `[permissions.${profile}]\nextends = ":workspace"\n[permissions.${profile}.filesystem]\n"${path}" = "deny"`;

/** Each hides secret.env in the folder `outside`. */
const DENIALS = {
  'a path': ({ outside }) => denying('careful', outside),
  'a glob': ({ outside }) => denying('careful', `${outside}/**/*.env`),
  'an inherited path': ({ outside }) => `${denying('base', outside)}\n[permissions.careful]\nextends = "base"`,
};

async function withProfile(version, tables) {
  const config = (folders) => ({ top: 'default_permissions = "careful"', tables: tables(folders) });
  const world = await withAgents('v2', { version, config });
  const [secret, notes] = [join(world.outside, 'secret.env'), join(world.cwd, 'notes')];
  writeFileSync(secret, 'hidden');
  writeFileSync(notes, 'open');

  /** Reading the notes shows that the command ran. Each read has its own label, since the history keeps them all. */
  function attempt() {
    const label = randomUUID();
    const saw = (content) =>
      world.stub.requests.some(({ body }) => JSON.stringify(body.input).includes(`${label}:${content}`));
    return {
      step: exec(`for file in ${notes} ${secret}; do echo "${label}:$(cat $file 2>/dev/null)"; done`),
      read: () => ({ notes: saw('open'), secret: saw('hidden') }),
    };
  }
  async function reads(thread) {
    const { step, read } = attempt();
    await world.run(thread, step);
    return read();
  }
  return { ...world, attempt, reads };
}

const HIDDEN = { notes: true, secret: false };

describe.each(VERSIONS)('Codex %s', (version) => {
  test.each(Object.keys(DENIALS))(
    '%s that the default profile denies is hidden in each sandboxed mode',
    async (name) => {
      const { start, reads } = await withProfile(version, DENIALS[name]);
      const seen = {};
      for (const mode of [READ_ONLY, ASK, AUTO]) seen[mode] = await reads(await start({ mode }));
      expect(seen).toEqual({ [READ_ONLY]: HIDDEN, [ASK]: HIDDEN, [AUTO]: HIDDEN });
    },
  );

  test('a denial holds after full access, a restart, a fork and a resume, and leaves the modes as they are', async () => {
    const { host, start, reads, rights } = await withProfile(version, DENIALS['a path']);
    const thread = await start({ mode: FULL });
    await reads(thread);
    await thread.setMode(ASK);
    const seen = { narrowed: await reads(thread) };
    await host.stop();
    seen.restarted = await reads(thread);
    const fork = await host.forkThread(thread.binding, { mode: READ_ONLY });
    seen.forked = await reads(fork);
    await thread.setMode(FULL);
    await reads(thread);
    await thread.release();
    const resumed = await host.resumeThread(thread.binding, { mode: ASK });
    seen.resumed = await reads(resumed);
    expect(seen).toEqual({ narrowed: HIDDEN, restarted: HIDDEN, forked: HIDDEN, resumed: HIDDEN });
    expect([await rights(fork), await rights(resumed)]).toEqual([NO_WRITES, WORKSPACE]);
  });

  test('a denial holds in a sub-agent and in a review', async () => {
    const { start, stub, spawn, turn, attempt } = await withProfile(version, DENIALS['a path']);
    const [thread, agent, reviewer] = [await start(), attempt(), attempt()];
    const ended = next(thread, 'notification', childEnded(thread));
    await Promise.all([(await turn(thread, spawn(), [agent.step])).result, ended]);
    stub.push(reviewer.step);
    await (
      await thread.review({ type: 'custom', instructions: 'Look it over.' })
    ).result;
    expect([agent.read(), reviewer.read()]).toEqual([HIDDEN, HIDDEN]);
  });

  test('keeping a denial does not make the folder trusted', async () => {
    const { start, reads, base, cwd, home } = await withProfile(version, DENIALS['a path']);
    const mark = join(base, 'mcp-ran');
    execFileSync('git', ['init', '-q', cwd]);
    mkdirSync(join(cwd, '.codex'));
    writeFileSync(join(cwd, '.codex/config.toml'), mcpToml('--mark', mark));
    expect(await reads(await start())).toEqual(HIDDEN);
    expect(existsSync(mark)).toBe(false);
    expect(readFileSync(join(home, 'config.toml'), 'utf8')).not.toContain('trust');
  });

  test("a project's own denial holds in the thread that first trusts the project", async () => {
    const { start, reads, configure, cwd, outside } = await withProfile(version, DENIALS['a path']);
    configure();
    execFileSync('git', ['init', '-q', cwd]);
    mkdirSync(join(cwd, '.codex'));
    writeFileSync(join(cwd, '.codex/config.toml'), `default_permissions = "own"\n${denying('own', outside)}`);
    expect(await reads(await start({ trustProject: true }))).toEqual(HIDDEN);
  });

  test('a profile that keeps part of the workspace read-only is refused where the mode would write it', async () => {
    const carveOut = ({ cwd }) => denying('careful', `${cwd}/vendor`).replace('"deny"', '"read"');
    const { start, rights } = await withProfile(version, carveOut);
    await expect(start({ mode: ASK })).rejects.toMatchObject({ code: 'PERMISSION_MISMATCH' });
    expect(await rights(await start({ mode: READ_ONLY }))).toEqual(NO_WRITES);
  });

  test.each([READ_ONLY, ASK])(
    'in %s, a profile that lists what may be read is kept, or the thread is refused',
    async (mode) => {
      const allowList = ({ cwd }) =>
        `[permissions.careful.filesystem]\n":minimal" = "read"\n"${realpathSync(vendorOf(version))}" = "read"\n"${cwd}" = "write"`;
      const { start, reads } = await withProfile(version, allowList);
      const outcome = await start({ mode })
        .then(reads)
        .catch((error) => error.code ?? Promise.reject(error));
      expect([HIDDEN, 'PERMISSION_MISMATCH']).toContainEqual(outcome);
    },
  );
});
