import type { PendingQuestion, QuestionAnswer } from 'codex-host/client';

/** The model's questions are answered in words. An MCP server's form is only shown, and can be declined. */
export function Question({ question, answer }: { question: PendingQuestion; answer(answer: QuestionAnswer): void }) {
  if (question.kind === 'elicitation') {
    return (
      <fieldset>
        <pre>{JSON.stringify(question.params, undefined, 2)}</pre>
        <button onClick={() => answer({ action: 'decline' })}>Decline</button>
      </fieldset>
    );
  }
  const submit = (typed: FormData) =>
    answer({ answers: Object.fromEntries([...typed].map(([id, text]) => [id, { answers: [text as string] }])) });
  return (
    <form action={submit}>
      {question.params.questions.map(({ id, question: text, options, isSecret }) => (
        <label key={id}>
          {text} {options?.map(({ label }) => label).join(' / ')}
          <input name={id} type={isSecret ? 'password' : 'text'} required />
        </label>
      ))}
      <button>Answer</button>
    </form>
  );
}
