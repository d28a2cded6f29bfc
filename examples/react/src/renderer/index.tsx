import { type Conversation, connect } from 'codex-host/client';
import { useEffect, useState, useSyncExternalStore } from 'react';
import { createRoot } from 'react-dom/client';
import { Chat, Form } from './chat';

const client = connect();

function App() {
  const rows = useSyncExternalStore(client.conversations.subscribe, client.conversations.getSnapshot);
  const { problem } = useSyncExternalStore(client.status.subscribe, client.status.getSnapshot);
  const [conversation, setConversation] = useState<Conversation>();
  const [error, setError] = useState<Error>();
  useEffect(() => () => conversation?.close(), [conversation]);

  /** Shows why a call has failed. */
  const attempt = (call: Promise<unknown>) => call.then(() => setError(undefined), setError);
  return (
    <>
      <nav>
        <Form label="New conversation" hint="Folder" onSubmit={(cwd) => client.create({ cwd }).then(setConversation)} />
        {rows.map(({ id, title, needsAnswer }) => (
          <button key={id} onClick={() => attempt(client.open(id).then(setConversation))}>
            {needsAnswer && '● '}
            {title || 'Untitled'}
          </button>
        ))}
      </nav>
      <main>
        {conversation && <Chat conversation={conversation} attempt={attempt} />}
        <p role="alert">{error?.message ?? problem}</p>
      </main>
    </>
  );
}

createRoot(document.getElementById('root')!).render(<App />);
