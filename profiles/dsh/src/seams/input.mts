// The messages that DSH admits to a step, as input for Codex.
import type { Context } from '@deepseek-ai/cordis';
import type { ContentBlock, Message } from '@deepseek-ai/dsh-llm';
import type { InputItem } from 'codex-host';
import { TurnFailure } from '../names.mjs';
import { LOOP_NOTICE } from './session-log.mjs';

/** These describe DSH's own loop, tools and sandbox. Codex would take them for the user's words. */
const DSH_NOTICES = new Set([
  LOOP_NOTICE,
  'model-selection',
  'repeat-tool-reminder',
  'runtime-context',
  'user-approval',
  'working-directory',
]);

export const isForCodex = ({ source }: Message) => !DSH_NOTICES.has(source.kind);

export async function inputOf(ctx: Context, messages: Message[]): Promise<InputItem[]> {
  const items = await Promise.all(messages.flatMap(({ content }) => content).map((block) => itemOf(ctx, block)));
  return items.filter((item) => item !== undefined);
}

async function itemOf(ctx: Context, block: ContentBlock): Promise<InputItem | undefined> {
  if (block.type === 'text') return block.text ? { type: 'text', text: block.text } : undefined;
  if (block.type !== 'image' && block.type !== 'file') return undefined;
  const store = ctx.get('attachments');
  const path = block.type === 'file' && store?.fileHostPath(block.attachment);
  if (path)
    return { type: 'text', text: `Attached file ${JSON.stringify(block.attachment.name)}: ${JSON.stringify(path)}` };
  if (!store || block.type === 'file') {
    throw new TurnFailure(
      'CODEX_INVALID_ARGUMENT',
      'This profile stores attachments where Codex cannot read them. Send the message without it.',
    );
  }
  const { ref, data } = await store.readImage(block.attachment);
  return { type: 'image', url: `data:${ref.mediaType};base64,${Buffer.from(data).toString('base64')}` };
}
