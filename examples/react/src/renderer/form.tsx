import { type SyntheticEvent, useState } from 'react';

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
