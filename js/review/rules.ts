import { types } from 'node:util';
import { check, checkObject, checkOptionalFunction } from '../errors.js';
import { toJson } from '../json.js';
import { addon, callNative } from '../native.js';
import type { Answerer } from '../types/approvals.js';
import { type OnAudit, actionOf, audit } from './action.js';

export interface RulesOptions {
  /** Default 'auto'. */
  mode?: 'off' | 'auto' | 'full-auto' | 'never';
  /** Argument prefixes, such as 'git status'. */
  approve?: string[];
  /** Argument prefixes, or regular expressions. */
  deny?: (string | RegExp)[];
  onAudit?: OnAudit;
}

export function rules(options: RulesOptions): Answerer {
  checkObject(options, 'options');
  const { deny = [], onAudit, ...plain } = options;
  check(Array.isArray(deny), 'deny', 'an array');
  checkOptionalFunction(onAudit, 'onAudit');
  const denyRules = deny.map((rule) => (types.isRegExp(rule) ? { source: rule.source, flags: rule.flags } : rule));
  const native = callNative(() => new (addon().NativeRules)(toJson({ ...plain, deny: denyRules })));

  return (request) => {
    const ruling: { decision: 'accept' | 'decline'; rule: string } | null = JSON.parse(
      callNative(() => native.judge(actionOf(request))),
    );
    if (ruling) audit(request, onAudit, { by: 'rules', ...ruling });
    return ruling?.decision;
  };
}
