import type { Context } from '@deepseek-ai/cordis';
import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ThreadOptions } from 'codex-host';

/** Codex's questions, in DSH's own panel. With nobody to ask this throws, and Codex gets no answer. */
export function questionsOf(ctx: Context, agent: Agent): ThreadOptions['onQuestion'] {
  return async ({ questions }, signal) => {
    // DSH would show the answer, and keep it in the page.
    if (questions.some(({ isSecret }) => isSecret)) return { answers: {} };
    const asked = questions.map(({ id, header, question, options }) => ({
      id,
      header,
      question,
      ...(options?.length && { options }),
    }));
    const { answers = [] } = (await ctx.get('userQuestions')?.ask({ agent, signal, questions: asked })) ?? {};
    return {
      answers: Object.fromEntries(
        answers.map(({ id, selected, custom }) => [id, { answers: custom ? [...selected, custom] : selected }]),
      ),
    };
  };
}
