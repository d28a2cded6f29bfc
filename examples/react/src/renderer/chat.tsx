import type { Conversation } from 'codex-host/client';
import type { ThreadItem } from 'codex-host/protocol';
import { memo, useSyncExternalStore } from 'react';
import { Form } from './form';
import { Question } from './question';

export function Chat({ conversation, attempt }: { conversation: Conversation; attempt(call: Promise<unknown>): void }) {
  const state = useSyncExternalStore(conversation.subscribe, conversation.getSnapshot);
  return (
    <>
      {state.hasEarlier && <button onClick={() => attempt(conversation.loadEarlier())}>Earlier</button>}
      {state.turns.map(({ id, items, status, error }) => (
        <section key={id}>
          {items.map((item) => (
            <Item key={item.id} item={item} />
          ))}
          {status === 'interrupted' && <p>Stopped.</p>}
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
      {state.questions.map((question) => (
        <Question
          key={question.id}
          question={question}
          answer={(it) => attempt(conversation.answerQuestion(question.id, it))}
        />
      ))}
      {state.queue.length > 0 && (
        <button onClick={() => attempt(conversation.startQueue())}>{state.queue.length} queued</button>
      )}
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
