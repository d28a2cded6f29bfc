import { existsSync, readdirSync } from 'node:fs';
import { CodexHost } from 'codex-host';
import { createProfile, exec, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { clientInfo } from '../support/real.js';
import { setEnv } from '../support/recordings.js';
import { scratch } from '../support/scratch.js';

test("a profile keeps Codex off the user's home, key and proxy, and is gone afterwards", async () => {
  const { user } = scratch('user');
  setEnv({
    HOME: user,
    CODEX_HOME: user,
    XDG_CONFIG_HOME: user,
    OPENAI_API_KEY: 'real',
    HTTP_PROXY: 'http://127.0.0.1:9',
    MY_FLAG: 'kept',
  });
  const profile = await createProfile({ script: [exec('touch ~/mark'), text('scripted')] });
  {
    await using _ = profile;
    await using host = new CodexHost({ clientInfo, env: profile.env, codexHome: user });
    const thread = await host.startThread({ cwd: profile.cwd, mode: 'danger-full-access' });
    expect((await (await thread.startTurn('go')).result).text).toBe('scripted');
    expect((await (await thread.startTurn('beyond the script')).result).status).toBe('failed');
    expect([(await host.start()).codexHome, existsSync(`${profile.env.HOME}/mark`)]).toEqual([profile.codexHome, true]);
  }
  expect(profile.args).toContain(`--user-data-dir=${profile.userData}`);
  expect([profile.env.MY_FLAG, profile.env.OPENAI_API_KEY, profile.env.XDG_CONFIG_HOME]).toEqual([
    'kept',
    undefined,
    undefined,
  ]);
  expect([readdirSync(user), existsSync(profile.folder)]).toEqual([[], false]);
  await expect(fetch(profile.model.url)).rejects.toThrow('fetch failed');
});

test('bad options are refused, and leave nothing', async () => {
  const { base } = scratch();
  await expect(createProfile({ script: text('no array') })).rejects.toThrow('Invalid script');
  await expect(createProfile({ parent: `${base}/none` })).rejects.toThrow('Invalid parent');
  await expect(createProfile({ parent: base, config: null })).rejects.toThrow();
  expect(readdirSync(base)).toEqual([]);
});
