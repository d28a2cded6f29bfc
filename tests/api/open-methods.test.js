// A sample of the open methods, by their effects on the real Codex.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { exec, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { FULL, NOT_RUN, real } from '../support/real.js';

function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
}

test('a thread is filed under a project and a section, found by search, and its folder is not trusted for that', async () => {
  const { host, start, cwd, home } = await real({ fallback: text('ok') });
  const { project } = await host.request('project/create', {
    name: 'Shop',
    roots: [{ path: cwd }],
    idempotencyKey: 'one',
  });
  const { section } = await host.request('threadSection/create', { name: 'Later' });
  const thread = await start({ projectId: project.id });
  await (
    await thread.startTurn('Count the pomegranates')
  ).result;
  await thread.request('thread/section/move', { sectionId: section.id });
  await host.stop();
  const { data } = await host.request('thread/search', { searchTerm: 'pomegranates' });
  expect(data).toMatchObject([{ thread: { id: thread.id, projectId: project.id, section: { name: 'Later' } } }]);
  expect(readFileSync(join(home, 'config.toml'), 'utf8')).not.toContain('trust');
});

test("a plugin's skill reaches the model, until it is switched off", async () => {
  const { newHost, stub, run, cwd, user, outside, modelSaw } = await real({ config: { features: { plugins: true } } });
  // With plugins on, Codex looks for its catalogue on the internet. As a proxy, the stub drops those requests.
  const proxies = { https_proxy: stub.url, HTTPS_PROXY: stub.url, no_proxy: '127.0.0.1', NO_PROXY: '127.0.0.1' };
  const host = newHost({ env: { HOME: user, ...proxies } });
  const start = () => host.startThread({ cwd });
  const marketplacePath = join(outside, '.agents/plugins/marketplace.json');
  write(marketplacePath, {
    name: 'local',
    plugins: [{ name: 'bakery', source: { source: 'local', path: './bakery' } }],
  });
  write(join(outside, 'bakery/.codex-plugin/plugin.json'), { name: 'bakery' });
  write(join(outside, 'bakery/skills/sourdough/SKILL.md'), '---\nname: sourdough\ndescription: Bakes.\n---\n');
  await host.request('plugin/install', { marketplacePath, pluginName: 'bakery' });
  await run(await start());
  expect(modelSaw()).toContain('sourdough');
  await host.request('skills/config/write', { name: 'bakery:sourdough', enabled: false });
  await run(await start());
  expect(modelSaw()).not.toContain('sourdough');
});

test('a sample runs no tool, even under full access', async () => {
  const { start, run, stub, trial } = await real();
  const [thread, { command, effects }] = [await start({ mode: FULL }), await trial()];
  const { binding } = await run(thread);
  stub.push(exec(command));
  await thread.request('thread/sample', { expectedTurnId: binding.turnId, prompt: 'A title, please' });
  expect([stub.requests.length, effects()]).toEqual([2, NOT_RUN]);
});
