import type { Conversation } from 'codex-host/client';
import type { ThreadItem } from 'codex-host/protocol';
import { type SyntheticEvent, memo, useState, useSyncExternalStore } from 'react';

export function Chat({ conversation, attempt }: { conversation: Conversation; attempt(call: Promise<unknown>): void }) {
  const state = useSyncExternalStore(conversation.subscribe, conversation.getSnapshot);
  return (
    <>
      {state.hasEarlier && <button onClick={() => attempt(conversation.loadEarlier())}>Earlier</button>}
      {state.turns.map(({ id, items, error }) => (
        <section key={id}>
          {items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
          {error && <p role="alert">{error.message}</p>}
        </section>
      ))}
      {state.approvals.map(({ id, reason, command, changes, params }) => (
        <fieldset key={id}>
          <legend>{reason ?? 'Allow this?'}</legend>
          <pre>{command ?? JSON.stringify(changes ?? params, undefined, 2)}</pre>
          <button onClick={() => attempt(conversation.answerApproval(id, 'accept'))}>Accept</button>
          <button onClick={() => attempt(conversation.answerApproval(id, 'decline'))}>Decline</button>
        </fieldset>
      ))}
      {state.isBusy && <button onClick={() => attempt(conversation.interrupt())}>Stop</button>}
      <Form label="Send" hint="Message" onSubmit={state.isBusy ? conversation.queue : conversation.send} />
    </>
  );
}

// An item that has not changed is the same object, so only the one that is streaming renders again.
const Item = memo(({ item }: { item: ThreadItem }) => {
  if (item.type === 'userMessage') return <h4>{item.content.map((part) => part.type === 'text' && part.text)}</h4>;
  if (item.type === 'agentMessage' || item.type === 'plan') return <p>{item.text}</p>;
  if (item.type === 'commandExecution') return <pre>{`$ ${item.command}\n${item.aggregatedOutput ?? ''}`}</pre>;
  if (item.type === 'fileChange') return <pre>{item.changes.map(({ path }) => path).join('\n')}</pre>;
  return null;
});

/** What was typed stays if it is refused. */
export function Form({
  label,
  hint,
  onSubmit,
}: {
  label: string;
  hint: string;
  onSubmit(text: string): Promise<void>;
}) {
  const [text, setText] = useState('');
  const [error, setError] = useState<Error>();
  function submit(event: SyntheticEvent) {
    event.preventDefault();
    setError(undefined);
    setText('');
    onSubmit(text).catch((refusal) => (setError(refusal), setText((typed) => text + typed)));
  }
  return (
    <form onSubmit={submit}>
      <input placeholder={hint} required value={text} onChange={({ target }) => setText(target.value)} />
      <button>{label}</button>
      {error && <p role="alert">{error.message}</p>}
    </form>
  );
}
