import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Profile } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { electron, isRunning, linkCopy } from '../profile.js';
import { run } from '../run.js';
import { openWorkbench } from '../workbench-window.js';

/** No files, or those of the sandbox's own mount namespace, which go with it. */
const NOT_ON_DISK = /^\/(dev|proc|newroot|oldroot)(\/|$)/;

export const isolationChecks: Checks = {
  async 'two profiles at once see nothing of each other'(context) {
    const installed = await context.installed();
    const open = async (words: string) => {
      const profile = await context.newProfile();
      const window = await openWorkbench([electron, linkCopy(installed, join(profile.folder, 'app'))], profile);
      await window.send(words);
      await window.button('Allow once').waitFor();
      return window;
    };
    const [one, other] = await Promise.all([open('About apples.'), open('About pears.')]);
    const otherPids = await other.treePids();
    await one.click('Allow once');
    await one.turnIsOver('This was message 1');
    assert.equal(await one.page.getByText('pears').count(), 0);
    await one.kill();

    await other.click('Decline');
    await other.turnIsOver('did not run. This was message 1');
    assert.equal(await other.page.getByText('apples').count(), 0);
    assert.ok(otherPids.slice(0, 3).every(isRunning));
  },
};

if (process.platform === 'linux') {
  isolationChecks['nothing is written outside a profile'] = async (context) => {
    const profile = await context.newProfile();
    const written = await writesOf(profile, [electron, await context.installed(), ...profile.args, '--demo']);
    assert.ok(
      written.includes(join(profile.userData, 'demo/project/approved.txt')),
      "the trace missed a command's write",
    );
    assert.deepEqual(
      written.filter((path) => !path.startsWith(`${profile.folder}/`) && !NOT_ON_DISK.test(path)),
      [],
    );
  };
}

/** Every file that the program or a descendant opened for writing, and every folder made by its full path. */
async function writesOf(profile: Profile, command: string[]): Promise<string[]> {
  const trace = join(profile.folder, 'strace.log');
  const options = ['--follow-forks', '--successful-only', '--decode-fds=path', '--strings-in-hex=all', '--seccomp-bpf'];
  const calls = '--trace=open,openat,openat2,creat,mkdir,mkdirat';
  const strace = (await run('sh', ['-c', 'command -v strace'])).trim();
  await run(strace, [...options, calls, '--output', trace, ...command], { env: profile.env });
  const paths = readFileSync(trace, 'utf8')
    .split('\n')
    .flatMap((line) => {
      const opened = /(?:O_WRONLY|O_RDWR|O_CREAT|creat\().* = \d+<((?:\\x..)+)/.exec(line);
      const hex = (opened ?? /mkdir(?:at)?\(.*"(\\x2f(?:\\x..)+)"/.exec(line))?.[1];
      return hex ? [Buffer.from(hex.replaceAll('\\x', ''), 'hex').toString()] : [];
    });
  return [...new Set(paths)];
}
