// What the scripted model says. Whatever the prompt, it shows a command, a file change and an approval. In plan
// mode it asks a question, and proposes a plan.
import {
  type ModelRequest,
  type Step,
  addFile,
  exec,
  execEscalated,
  plan,
  reasoning,
  requestUserInput,
  review,
  text,
} from 'codex-host/testing';
import { LEFTOVERS_FOLDER, leftoversReply } from './leftovers-demo.js';

const streamed = (words: string, phase = 'final_answer') => text(words.split(/(?<= )/), { phase, gapMs: 25 });

export function demoReply({ headers, body }: ModelRequest): Step[] {
  if (headers['x-openai-subagent'] === 'guardian') return [review('allow', 'The demo command is harmless.')];
  const isPrompt = ({ role, content }: Record<string, unknown>) =>
    role === 'user' && !/<(environment_context|turn_aborted)>|# AGENTS\.md/.test(JSON.stringify(content));
  const prompts = body.input.filter(isPrompt).length;
  const outputs = body.input
    .slice(body.input.findLastIndex(isPrompt))
    .filter(({ type }) => String(type).endsWith('_output'));

  if (JSON.stringify(body.input).includes(`${LEFTOVERS_FOLDER}</cwd>`)) return leftoversReply(outputs[0]?.output);

  const modes = JSON.stringify(body.input).match(/<collaboration_mode># (Plan|Collaboration) Mode/g);
  if (modes?.at(-1)?.includes('Plan')) {
    if (outputs.length === 0) return [requestUserInput('How long should the note be?', ['Short', 'Long'])];
    const length = String(outputs[0]?.output).includes('Long') ? 'long' : 'short';
    return [plan(`## Write a ${length} note\n1. Add \`note.md\`.\n2. Read it back.`)];
  }

  switch (outputs.length) {
    case 0:
      return [
        reasoning(['I will write a note, ', 'read it back, and then try something that needs approval.']),
        streamed('First a file change and a command, inside the sandbox.', 'commentary'),
        addFile(`note-${prompts}.md`, `# Note ${prompts}\nWritten by the <b>scripted</b> model.`),
      ];
    case 1:
      return [exec(`cat note-${prompts}.md`)];
    case 2:
      return [
        execEscalated('echo "outside the sandbox" | tee approved.txt', {
          justification: 'May I run this outside the sandbox?',
        }),
      ];
    default: {
      const ran = String(outputs.at(-1)?.output).includes('exited with code 0');
      const ending = ran ? 'The last command ran outside the sandbox.' : 'The last command did not run.';
      const summary = `- I wrote \`note-${prompts}.md\`, with <b>markup</b> in it that **stays text**.\n- ${ending}`;
      return [streamed(`${summary} This was message ${prompts} of our conversation.`)];
    }
  }
}
