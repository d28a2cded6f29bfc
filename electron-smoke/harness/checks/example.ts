import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createProfile, execEscalated, requestUserInput, text } from 'codex-host/testing';
import type { Checks } from '../check.js';
import { npm } from '../install.js';
import { OWN_ENV, builtIn, programIn } from '../packaging.js';
import { run } from '../run.js';
import { Window } from '../window.js';

const EXAMPLE = join(__dirname, '../../../../examples/react');
const MAX_GLUE_LINES = 30;

/** All that is not the page: the main process and the utility process, imports included. */
function glueLines(): number {
  const files = readdirSync(join(EXAMPLE, 'src/main')).map((name) =>
    readFileSync(join(EXAMPLE, 'src/main', name), 'utf8'),
  );
  return files.flatMap((file) => file.split('\n')).filter((line) => !/^\s*(\/\/|$)/.test(line)).length;
}

export const exampleChecks: Checks = {
  async 'the React example installs, packages, and runs a turn with an approval in two windows'(context) {
    assert.ok(glueLines() < MAX_GLUE_LINES, `It has ${glueLines()} lines of glue.`);
    const project = join(context.base, '应用 react');
    cpSync(EXAMPLE, project, {
      recursive: true,
      filter: (path) => !/[\\/]react[\\/](node_modules|out|dist)$/.test(path),
    });
    // Without Electron's own download.
    await npm(project, 'install', '--ignore-scripts', context.tarball);
    const electronDist = `--config.electronDist=${process.env.ELECTRON_OVERRIDE_DIST_PATH}`;
    await run('npm', ['run', 'package', '--', electronDist], { cwd: project, env: OWN_ENV });
    const app = builtIn(join(project, 'dist'));
    await run('npm', ['run', 'smoke', '--', programIn(app, 'codex-react-example')], { cwd: project, env: OWN_ENV });

    const profile = await createProfile({
      script: [],
      config: { features: { default_mode_request_user_input: true } },
    });
    context.afterCheck(profile.close);
    const { cwd } = profile;
    const { model } = profile;
    model.push(
      execEscalated('echo yes > approved.txt'),
      requestUserInput('Which colour?', ['red', 'blue']),
      text(['It is ', 'written.']),
    );
    const window = await Window.open([programIn(app, 'codex-react-example')], profile);
    const asked = await window.answerDialogs('Allow');
    await window.page.getByPlaceholder('Folder').fill(cwd);
    await window.click('New conversation');
    await window.page.getByPlaceholder('Message').fill('Write a file.');
    await window.click('Send');
    await window.button('Accept').waitFor();
    assert.deepEqual(await asked(), [`Let Codex work in ${cwd} (ask-for-approval)?`]);

    const other = await window.another(() => window.app.evaluate(({ app }) => app.emit('second-instance')));
    await other.click(/Write a file/);
    await window.page.reload();
    await window.click(/Write a file/);
    await window.button('Accept').waitFor();
    await window.page.screenshot({ path: join(context.artifacts, 'example.png') });
    assert.equal(existsSync(join(cwd, 'approved.txt')), false);
    await other.click('Accept');
    await window.page.getByLabel('Which colour?').fill('teal');
    await window.click('Answer');
    for (const each of [window, other]) await each.see('It is written.');
    assert.equal(await window.button('Accept').count(), 0);
    assert.equal(readFileSync(join(cwd, 'approved.txt'), 'utf8'), 'yes\n');
    assert.match(JSON.stringify(model.requests.at(-1)?.body.input), /teal/);
    assert.equal(await window.page.evaluate('typeof require + typeof process'), 'undefinedundefined');
    await window.quit();
  },
};
