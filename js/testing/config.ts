import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { invalid } from '../errors.js';

const HEADER = '# Written by codex-host/testing.';

export interface CodexConfigOptions {
  /** The default, gpt-5.5, calls tools directly and not through code mode. */
  model?: string;
  features?: Record<string, boolean>;
  /** Further top-level keys, as TOML. */
  top?: string;
  /** Further tables, as TOML. */
  tables?: string;
}

/** Only one that keeps ChatGPT on loopback, which a user's real configuration does not. */
export function editCodexConfig(codexHome: string, edit: (config: string) => string): void {
  const file = join(codexHome, 'config.toml');
  if (!existsSync(file) || !readFileSync(file, 'utf8').includes('chatgpt_base_url = "http://127.0.0.1:'))
    throw invalid(`${file} is not a test's. Call writeCodexConfig() on a new folder first.`);
  writeFileSync(file, edit(readFileSync(file, 'utf8')));
}

/** Writes a config.toml that points every endpoint at the stub or switches it off. It never replaces a real one. */
export function writeCodexConfig(codexHome: string, url: string, options: CodexConfigOptions = {}): void {
  const { model = 'gpt-5.5', features = {}, top = '', tables = '' } = options;
  const file = join(codexHome, 'config.toml');
  if (existsSync(file) && !readFileSync(file, 'utf8').includes('[model_providers.stub]')) {
    throw invalid(`${file} holds someone's own configuration. Use a new folder as codexHome.`);
  }
  const flags = Object.entries({ plugins: false, remote_plugin: false, apps: false, ...features });
  // Without a sandbox Windows has only Full access. The elevated one would change the whole machine.
  const isSandboxNeeded = process.platform === 'win32' && !/^\s*\[?windows\b/m.test(`${top}\n${tables}`);
  mkdirSync(codexHome, { recursive: true });
  writeFileSync(
    file,
    `${HEADER}
model = ${JSON.stringify(model)}
model_provider = "stub"
openai_base_url = "${url}/v1"
chatgpt_base_url = "${url}/backend-api/"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
${top}

[model_providers.stub]
name = "stub"
base_url = "${url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

[analytics]
enabled = false

[feedback]
enabled = false

[otel]
metrics_exporter = "none"

[features]
${flags.map(([name, isOn]) => `${name} = ${isOn}`).join('\n')}
${isSandboxNeeded ? '\n[windows]\nsandbox = "unelevated"\n' : ''}
${tables}
`,
  );
}
