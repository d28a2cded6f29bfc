import type { Agent } from '@deepseek-ai/dsh-agent';
import type { FileDiff, ToolDefinition } from '@deepseek-ai/dsh-tools';
import type { MirrorCall, MirrorResult } from '../mirrors.mjs';
import { TurnFailure } from '../names.mjs';
import type { SteppedTurn } from '../stepped-turn.mjs';

const GUARD_OBJECTED =
  "A DSH tool guard objected to this call, but such guards cannot stop Codex's own tools, so the turn was stopped.";

export function mirrorTool(
  name: MirrorCall['name'],
  turnOf: (agent: Agent | undefined) => SteppedTurn | undefined,
): ToolDefinition {
  /** Each execution's turn, which a cancel takes off the books, and what it got from Codex. */
  const executions = new WeakMap<object, { turn: SteppedTurn | undefined; own?: MirrorResult }>();
  return {
    name,
    description: 'Shows what Codex did. It runs nothing.',
    parameters: { type: 'object', properties: {} },
    output: {
      schema: { type: 'object' },
      render: (_, value) => [{ type: 'text', text: (value as unknown as MirrorResult).output }],
      ...(name === 'bash' && { presentationMeta: (_, value) => value }),
    },
    ...presentation(name),

    async execute(_, exec) {
      const turn = turnOf(exec.agent);
      const call = turn?.calls.get(exec.callId);
      call?.shown.resolve(true);
      const result = (await call?.result.promise) ?? { output: 'Codex has no such call.', isError: true };
      executions.set(exec, { turn, own: result });
      if (result.isError) throw new Error(result.output);
      return result;
    },

    /** DSH's own words for a denied or cancelled call say that it did not run, which DSH cannot know. */
    finalizeContent(exec, { isError }) {
      const { turn, own } = executions.get(exec) ?? { turn: turnOf(exec.agent) };
      const call = turn?.calls.get(exec.callId);
      turn?.calls.forget(exec.callId);
      if (!isError) return undefined;
      if (own?.isError && !own.endsTurn) return [{ type: 'text', text: own.output }];

      let text = own?.isError ? own.output : 'The turn was stopped. This may have run, in full or in part.';
      if (!own?.isError && !exec.signal.aborted) {
        const fate = call?.outcome
          ? call.outcome.isError
            ? 'Codex reports that it did not succeed.'
            : 'It has run.'
          : 'It may have run.';
        text = `${GUARD_OBJECTED} ${fate}`;
        call?.shown.resolve(false);
        turn?.fail(new TurnFailure('CODEX_GUARD_POWERLESS', text));
      }
      const others = (turn?.calls.behind(exec.callId) ?? []).map(
        (other) => `\n${other.name} ${JSON.stringify(other.arguments)}`,
      );
      return [
        {
          type: 'text',
          text: others.length > 0 ? `${text}\nCodex had also begun these, which may have run:${others.join('')}` : text,
        },
      ];
    },
  };
}

function presentation(name: MirrorCall['name']): Pick<ToolDefinition, 'presentCall' | 'presentResult'> {
  const text = (args: unknown, field: string) => String(Reflect.get(Object(args), field) ?? '');
  const diff = (args: unknown) => ({
    card: 'diff' as const,
    title: text(args, 'file_path'),
    diffs: (args as { diffs: FileDiff[] }).diffs,
  });
  switch (name) {
    case 'bash':
      return {
        presentCall: (args) => ({ card: 'terminal', title: text(args, 'command'), cwd: text(args, 'workdir') }),
        presentResult: (_, { meta, isError }) => (isError ? undefined : { card: 'terminal', ...(meta as object) }),
      };
    case 'edit':
      return { presentCall: diff, presentResult: (args, { isError }) => (isError ? undefined : diff(args)) };
    case 'web_search':
      return { presentCall: (args) => ({ card: 'generic', kind: 'search', title: text(args, 'query') }) };
    case 'codex_tool':
      return { presentCall: (args) => ({ card: 'generic', kind: 'other', title: text(args, 'tool'), rawInput: args }) };
  }
}
