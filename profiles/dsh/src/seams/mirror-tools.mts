import type { Agent } from '@deepseek-ai/dsh-agent';
import type { ToolDefinition } from '@deepseek-ai/dsh-tools';
import type { MirrorCall, MirrorResult } from '../mirrors.mjs';
import { TurnFailure } from '../names.mjs';
import type { SteppedTurn } from '../stepped-turn.mjs';

const GUARD_OBJECTED =
  "A DSH tool guard objected to this call, but such guards cannot stop Codex's own tools, so the turn was stopped.";

export function mirrorTool(
  name: MirrorCall['name'],
  turnOf: (agent: Agent | undefined) => SteppedTurn | undefined,
): ToolDefinition<MirrorResult> {
  /** Each execution's turn, which a cancel takes off the books, and what it got from Codex. */
  const executions = new WeakMap<object, { turn: SteppedTurn | undefined; own?: MirrorResult }>();
  return {
    name,
    description: 'Shows what Codex did. It runs nothing.',
    parameters: { type: 'object', properties: {} },
    output: {
      schema: { type: 'object' },
      render: (_, result) => [{ type: 'text', text: textOf(result) }],
      ...(name === 'edit' && { presentationMeta: (_, { diffs = [] }) => ({ diffs }) }),
    },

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

/** DSH's row for a command takes the status from the last line, so the command's own output must not pass for one. */
function textOf({ output, exitCode }: MirrorResult): string {
  const needsStatus = exitCode !== undefined && (exitCode !== 0 || output.endsWith(']'));
  return needsStatus ? `${output}\n[exit code: ${exitCode}]` : output;
}
