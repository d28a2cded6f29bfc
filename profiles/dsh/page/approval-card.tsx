import { Button, DiffBlock, StateDot, Tag } from '@deepseek-ai/dsh-client-ui-primitives';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { CALL_PREFIX, type PromptView, describeDecision } from '../src/shared.mjs';
import type { PendingInteraction, SessionProps } from './dsh.js';
import { callHost } from './host.js';
import { blockLabels, effectsInWords, spelledOut } from './text.js';
import { type Translate, isWord } from './words.js';

/** A second click on one card must not answer the next, which takes its place at once. */
const PAUSE_MS = 500;
let lastAnsweredAt = -Infinity;

type Props = SessionProps & { matched: PendingInteraction };

interface Choice {
  name: string;
  granted?: string;
  send(): Promise<unknown>;
}

/** Any other request stays with DSH's own panel. */
export function codexRequestOf({ pendingInteraction: request }: { pendingInteraction?: PendingInteraction | null }) {
  return request?.kind === 'approval' && request.callId?.startsWith(CALL_PREFIX) ? request : null;
}

export function ApprovalCard(props: Props) {
  return <Card key={props.matched.key} {...props} />;
}

function Card({ sessionId, matched, t }: Props) {
  /** Null if the Host has no details, and then the card can do only what DSH's panel does. */
  const [prompt, setPrompt] = useState<PromptView | null>();
  const [isAnswered, setAnswered] = useState(false);
  const [isTooSoon, setTooSoon] = useState(() => performance.now() < lastAnsweredAt + PAUSE_MS);
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    callHost('prompt', { sessionId, callId: matched.callId ?? '' }).then(setPrompt, () => setPrompt(null));
  }, [sessionId, matched]);
  useEffect(() => {
    const timer = setTimeout(() => setTooSoon(false), PAUSE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (prompt === undefined) return null;

  const choices = choicesOf(prompt, matched);
  function answer(choice: Choice | undefined): void {
    if (!choice || isAnswered || isTooSoon) return;
    lastAnsweredAt = performance.now();
    setAnswered(true);
    choice.send().catch((error: Error) => {
      setProblem(error.message);
      setAnswered(false);
    });
  }

  /** The keys of DSH's own panel. */
  function onKeyDown({ key, target, repeat, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): void {
    if (repeat || ctrlKey || metaKey || altKey || shiftKey) return;
    if (key === 'Escape') answer(choices.find(({ name }) => name === 'decline'));
    if (key === 'Enter' && !(target instanceof HTMLButtonElement))
      answer(choices.find(({ name }) => name === 'accept'));
  }

  // The end of a long command is out of sight until the user scrolls.
  const lines = prompt?.command?.split('\n').length ?? 0;
  const rule = choices.find(({ name }) => name === 'acceptWithExecpolicyAmendment')?.granted;
  return (
    <div
      className="codex-approval"
      role="group"
      aria-label={t('ask.label')}
      aria-busy={isAnswered}
      onKeyDown={onKeyDown}
    >
      <header>
        <StateDot state={isAnswered ? 'ongoing' : 'warning'} />
        {t(`ask.${prompt?.kind ?? 'other'}`)}
        {prompt?.subAgent !== undefined && <Tag>{t('ask.subAgent', { title: prompt.subAgent.slice(0, 40) })}</Tag>}
        {lines > 1 && <Tag>{t('ask.lines', { count: lines })}</Tag>}
      </header>
      <section tabIndex={0}>
        {prompt ? <Subject prompt={prompt} t={t} /> : <pre>{spelledOut(matched.reason ?? '')}</pre>}
      </section>
      <aside>
        {prompt?.kind === 'command' && prompt.effects.length === 0 && <small>{t('ask.unsandboxed')} </small>}
        {rule && <small>{t('ask.forGood', { granted: `“${spelledOut(rule)}”` })}</small>}
      </aside>
      {problem && <p role="alert">{problem}</p>}
      <footer>
        {choices.toReversed().map((choice, index) => (
          <Button
            key={index}
            variant={choice.name === 'accept' ? 'primary' : 'outline'}
            size="sm"
            disabled={isAnswered || isTooSoon}
            onClick={() => answer(choice)}
          >
            {labelOf(choice, t)}
          </Button>
        ))}
      </footer>
    </div>
  );
}

function Subject({ prompt: { reason, command, cwd, effects, diffs }, t }: { prompt: PromptView; t: Translate }) {
  const texts = [command && spelledOut(command), effectsInWords(effects, t)].filter(Boolean);
  const shownDiffs = diffs.map(({ path, oldText, newText }) => ({
    path: spelledOut(path),
    oldText: oldText && spelledOut(oldText.replaceAll('\r\n', '\n')),
    newText: spelledOut(newText.replaceAll('\r\n', '\n')),
  }));
  return (
    <>
      {texts.map((text, index) => (
        <pre key={index}>{text}</pre>
      ))}
      {diffs.length > 0 && <DiffBlock diffs={shownDiffs} labels={blockLabels(t)} />}
      {reason && <p>{spelledOut(reason)}</p>}
      {cwd && <small>{t('ask.cwd', { cwd: spelledOut(cwd) })}</small>}
    </>
  );
}

function choicesOf(prompt: PromptView | null, request: PendingInteraction): Choice[] {
  if (!prompt) {
    return [
      { name: 'accept', send: () => request.answer('allowed-once') },
      { name: 'decline', send: () => request.answer('rejected') },
    ];
  }
  return prompt.decisions.map((decision, choice) => ({
    ...describeDecision(decision),
    send: () => callHost('decide', { id: prompt.id, choice }),
  }));
}

function labelOf({ name, granted = '' }: Choice, t: Translate): string {
  const word = `choice.${name}`;
  return isWord(word) ? t(word, { granted: spelledOut(granted) }) : name;
}
