import { useState, useSyncExternalStore } from 'react';
import { Chat } from './chat';
import { client, useConversation } from './client';
import { Form } from './form';

export function App() {
  const rows = useSyncExternalStore(client.conversations.subscribe, client.conversations.getSnapshot);
  const { problem } = useSyncExternalStore(client.status.subscribe, client.status.getSnapshot);
  const [shownId, setShownId] = useState<string>();
  const [error, setError] = useState<Error>();
  const conversation = useConversation(shownId, setError);

  const show = (id: string) => (setError(undefined), setShownId(id));
  /** Shows why a call has failed. */
  const attempt = (call: Promise<unknown>) => call.then(() => setError(undefined), setError);
  async function create(cwd: string) {
    const created = await client.create({ cwd });
    show(created.getSnapshot().id);
    created.close();
  }
  return (
    <>
      <nav>
        <Form label="New conversation" hint="Folder's full path" onSubmit={create} />
        {rows.map(({ id, title, needsAnswer }) => (
          <button key={id} onClick={() => show(id)}>
            {needsAnswer && '● '}
            {title || 'Untitled'}
          </button>
        ))}
      </nav>
      <main>
        {conversation && <Chat key={shownId} conversation={conversation} attempt={attempt} />}
        <p role="alert">{error?.message ?? problem}</p>
      </main>
    </>
  );
}
