#!/usr/bin/env node
import { inspect, parseArgs } from 'node:util';
import { CodexHostError, messageOf } from '../errors.js';
import { asJson, asText, write } from './output.js';
import type { Verb } from './verb.js';

/** Each is loaded when it is used. Loading them all takes about as long as Node's own start. */
const VERBS = new Map<string, () => Verb>([
  ['doctor', () => require('./doctor/index.js').doctor],
  ['smoke', () => require('./smoke/index.js').smoke],
  ['trace', () => require('./trace/index.js').trace],
  ['ps', () => require('./ps.js').ps],
  ['leaks', () => require('./leaks.js').leaks],
  ['check-package', () => require('./check-package.js').checkPackage],
]);
const COMMON = { help: { type: 'boolean', short: 'h' }, json: { type: 'boolean' } } as const;
const MISUSE = 2;

const overview = () => `Usage: codex-host <command> [--json] [--help]

${[...VERBS].map(([name, load]) => `  ${name.padEnd(15)}${load().summary}`).join('\n')}

Exit status: 0 all is well, 1 something is wrong, 2 the command could not run.`;

async function main([name = '', ...args]: string[]): Promise<number> {
  if (['--help', '-h', 'help'].includes(name)) return say(overview(), 0);
  if (['--version', '-v'].includes(name)) return say(require('../../package.json').version, 0);
  const verb = VERBS.get(name)?.();
  if (!verb) return complain(name ? `There is no command '${name}'.\n\n${overview()}` : overview());

  try {
    const { values, positionals } = parseArgs({
      args,
      options: { ...verb.options, ...COMMON },
      allowPositionals: verb.takesArguments,
    });
    if (values.help) return say(`${verb.summary}\n\n${verb.help}`, 0);
    const outcome = await verb.run(values, positionals);
    if (!outcome) return 0;
    const { isOk, data, lines } = outcome;
    return say(values.json ? asJson(data, 2) : lines.map(asText).join('\n'), isOk ? 0 : 1);
  } catch (error) {
    const isMisuse =
      error instanceof CodexHostError
        ? error.code === 'INVALID_ARGUMENT'
        : error instanceof TypeError && 'code' in error;
    if (isMisuse) return complain(`${messageOf(error)}\nSee codex-host ${name} --help.`);
    return complain(error instanceof CodexHostError ? error.message : inspect(error));
  }
}

function say(text: string, status: number): number {
  write(`${text}\n`);
  return status;
}

function complain(text: string): number {
  console.error(text.split('\n').map(asText).join('\n'));
  return MISUSE;
}

// Until there is a verdict.
process.exitCode = MISUSE;

// As in `codex-host trace FILE | head`.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : MISUSE));

// A drive module may have left a timer or a connection behind, so the end is not left to the event loop.
void main(process.argv.slice(2)).then((status) =>
  write('', () => process.stderr.write('', () => process.exit(status))),
);
