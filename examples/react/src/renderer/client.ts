import { type Conversation, connect } from 'codex-host/client';
import { useEffect, useState } from 'react';

export const client = connect();

/** The effect that closes a conversation also opens it, since StrictMode and hot reloads run effects again. */
export function useConversation(id: string | undefined, onError: (error: Error) => void): Conversation | undefined {
  const [conversation, setConversation] = useState<Conversation>();
  useEffect(() => {
    if (id === undefined) return;
    let isWanted = true;
    const opened = client.open(id);
    opened.then((it) => isWanted && setConversation(it), onError);
    return () => {
      isWanted = false;
      opened.then(
        ({ close }) => close(),
        () => {},
      );
    };
  }, [id, onError]);
  return conversation?.getSnapshot().id === id ? conversation : undefined;
}
