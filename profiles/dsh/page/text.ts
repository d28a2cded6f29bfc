// Turns what Codex says into what the page shows.
import type { Effect } from '../src/shared.mjs';
import type { Translate, Word } from './words.js';

/** For DSH's terminal and diff blocks, which have no words of their own. */
export function blockLabels(t: Translate) {
  const counted = (word: Word) => (count: unknown) => t(word, { count });
  return {
    commandLine: counted('block.line'),
    exitCode: counted('block.exitCode'),
    noExitCode: t('block.noExitCode'),
    running: t('block.running'),
    failed: t('block.failed'),
    done: t('block.done'),
    noOutput: t('block.noOutput'),
    copy: t('block.copy'),
    copied: t('block.copied'),
    collapse: t('block.less'),
    collapseAria: t('block.less'),
    expand: counted('block.more'),
    expandAria: counted('block.more'),
    codeLabel: t('block.diff'),
    wrapLabel: t('block.wrap'),
    unwrapLabel: t('block.unwrap'),
  };
}

/** What the user approves must be what they see, so characters that hide or reorder text are spelled out. */
export function spelledOut(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

/** A line for each. A line break in a path must not pass for a line of its own. */
export function effectsInWords(effects: Effect[], t: Translate): string {
  return effects
    .map(({ verb, text }) => `${t(`effect.${verb}`)} ${spelledOut(text).replaceAll('\n', '\\n')}`)
    .join('\n');
}
