#!/usr/bin/env node
import { parseArgs } from 'node:util';
import { CodexHostError } from '../errors.js';
import { checkPackage } from './check-package.js';
import { doctor } from './doctor.js';
import { leaks } from './leaks.js';
import { asText } from './output.js';
import { ps } from './ps.js';
import type { Verb } from './verb.js';

const VERBS = new Map<string, Verb>(Object.entries({ doctor, ps, leaks, 'check-package': checkPackage }));
const COMMON = { help: { type: 'boolean', short: 'h' }, json: { type: 'boolean' } } as const;
const MISUSE = 2;

const OVERVIEW = `Usage: codex-host <command> [--json] [--help]

${[...VERBS].map(([name, { summary }]) => `  ${name.padEnd(15)}${summary}`).join('\n')}

Exit status: 0 all is well, 1 something is wrong, 2 the command could not run.`;

async function main([name = '', ...args]: string[]): Promise<number> {
  if (['--help', '-h', 'help'].includes(name)) return say(OVERVIEW, 0);
  if (['--version', '-v'].includes(name)) return say(require('../../package.json').version, 0);
  const verb = VERBS.get(name);
  if (!verb) return complain(name ? `There is no command '${name}'.\n\n${OVERVIEW}` : OVERVIEW);

  try {
    const { values, positionals } = parseArgs({
      args,
      options: { ...verb.options, ...COMMON },
      allowPositionals: verb.takesArguments,
    });
    if (values.help) return say(`${verb.summary}\n\n${verb.help}`, 0);
    const { isOk, data, lines } = await verb.run(values, positionals);
    return say(values.json ? JSON.stringify(data, undefined, 2) : lines.map(asText).join('\n'), isOk ? 0 : 1);
  } catch (error) {
    const isExpected = error instanceof CodexHostError || (error instanceof TypeError && 'code' in error);
    if (!isExpected) throw error;
    return complain(`${error.message}\nSee codex-host ${name} --help.`);
  }
}

function say(text: string, status: number): number {
  console.log(text);
  return status;
}

function complain(text: string): number {
  console.error(text.split('\n').map(asText).join('\n'));
  return MISUSE;
}

void main(process.argv.slice(2)).then((status) => (process.exitCode = status));
