import type { Context } from '@deepseek-ai/cordis';
import type { ContentBlock } from '@deepseek-ai/dsh-llm';
import type { Session } from '@deepseek-ai/dsh-session';
import type { TranscriptEntry } from 'codex-host/review';

/** A sub-agent's prompts are written by a model, and its preset is its parent's. */
export function rootOf(ctx: Context, session: Session): Session {
  const { origin, parentSession } = session.header;
  const parent = origin === 'subagent' && parentSession && ctx.sessions.get(parentSession);
  return parent ? rootOf(ctx, parent) : session;
}

export function transcriptOf(session: Session | undefined): TranscriptEntry[] {
  const isTheUsers = session?.header.origin !== 'subagent';
  const spoken = (session?.deriveMessages() ?? []).filter(({ role }) => role !== 'system' && role !== 'developer');
  return spoken.map(({ role, source, content }) => ({
    role: source.kind === 'user' && isTheUsers ? 'user' : role === 'assistant' ? 'assistant' : 'tool',
    text: textOf(content),
  }));
}

export function textOf(blocks: ContentBlock[]): string {
  const parts = blocks.map((block) => {
    if (block.type === 'tool-call') return `${block.name} ${block.arguments}`;
    return block.type === 'text' ? block.text : '';
  });
  return parts.filter(Boolean).join('\n');
}
