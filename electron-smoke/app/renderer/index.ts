import type { Mode } from 'codex-host';
import type { ConversationView, View } from '../bridge.js';
import { approvalCard, auditCard } from './approvals.js';
import { Chat } from './chat.js';
import { watchServer } from './diagnostics.js';
import { ask, byId, element, keepingToEnd, redraw } from './dom.js';

const MODES: Record<Mode, string> = {
  'read-only': 'Read only',
  'ask-for-approval': 'Ask for approval',
  'approve-for-me': 'Approve for me',
  'danger-full-access': 'Full access',
};
const message = byId<HTMLTextAreaElement>('message');
const modePicker = byId<HTMLSelectElement>('mode');
const modelPicker = byId<HTMLSelectElement>('model');

let view: View | undefined;
let chat: Chat | undefined;
let lastError: string | undefined;
let earlierActions = Promise.resolve();

const current = (): ConversationView | undefined => view?.conversations.find(({ id }) => id === chat?.id);

/** Runs what the user asked for, and shows why if it fails. */
async function act(action: () => unknown): Promise<void> {
  lastError = undefined;
  try {
    await action();
  } catch (error) {
    lastError = (error as Error).message;
  }
  draw();
}

async function select(id: string | undefined): Promise<void> {
  view = await workbench.view();
  const conversation = view.conversations.find((candidate) => candidate.id === id) ?? view.conversations[0];
  chat?.close();
  chat = conversation && new Chat(conversation.id, conversation.cwd);
  localStorage.selected = chat?.id;
  draw();
  await chat?.load();
}

/** Makes a conversation if there is none. A message must not overtake the mode that was chosen just before it. */
function inOrder(action: (id: string) => Promise<void>): Promise<void> {
  const asked = chat?.id;
  const done = earlierActions.then(async () => {
    if (!chat) await select(await workbench.create());
    const id = asked ?? chat?.id;
    if (!id) throw new Error('Choose a folder for Codex to work in.');
    await action(id);
  });
  earlierActions = done.catch(() => {});
  return done;
}

function draw(): void {
  const conversation = current();
  const problem = lastError ?? conversation?.problem ?? view?.notice;
  Object.assign(byId('problem'), { hidden: !problem, textContent: problem });
  if (!view) return;
  drawSidebar(view);
  byId('title').textContent = conversation?.title ?? 'New conversation';
  const folder = conversation?.cwd ?? '';
  Object.assign(byId('cwd'), {
    title: folder,
    textContent: folder && `in ${folder.split(/[\\/]/).slice(-2).join('/')}`,
  });
  byId<HTMLButtonElement>('fork').disabled = !conversation?.canFork;
  byId('stop').hidden = !conversation?.isBusy;
  byId('send').textContent = conversation?.isBusy ? 'Steer' : 'Send';

  const { modes, models } = view;
  redraw(modePicker, modes, () => modes.map((mode) => new Option(MODES[mode], mode)));
  redraw(modelPicker, models, () => [
    new Option('Default model', ''),
    ...models.map(({ id, name }) => new Option(name, id)),
  ]);
  Object.assign(modePicker, { value: conversation?.mode ?? 'ask-for-approval', disabled: conversation?.isBusy });
  Object.assign(modelPicker, { value: conversation?.model ?? '', disabled: false });
  // Codex keeps a conversation's latest model, so there is no way back to an unnamed default.
  modelPicker.options[0]?.toggleAttribute('disabled', Boolean(conversation?.model));

  const approvals = view.approvals.filter((approval) => approval.conversation === conversation?.id);
  const audits = view.audits.filter(
    (audit) => audit.conversation === conversation?.id && audit.approval.rootTurnId === conversation?.turnId,
  );
  const cards = () => [
    ...audits.map(auditCard),
    ...approvals.map((approval) =>
      approvalCard(approval, (decision) => act(() => workbench.answer(approval.id, decision))),
    ),
  ];
  keepingToEnd(byId('scroller'), () => redraw(byId('approvals'), [audits, approvals], cards));
}

function drawSidebar({ conversations, approvals, isScripted, isSigningIn }: View): void {
  byId('scripted').hidden = !isScripted;
  byId('sign-in').textContent = isSigningIn ? 'Cancel sign-in' : 'Sign in with ChatGPT';
  const rows = conversations.map(({ id, title, isBusy }) => {
    const className = approvals.some(({ conversation }) => conversation === id) ? 'asking' : isBusy ? 'busy' : '';
    return { id, title, className, ariaCurrent: String(id === chat?.id) };
  });
  redraw(byId('conversations'), rows, () =>
    rows.map(({ id, ...row }) =>
      element('li', {}, element('button', { ...row, onclick: () => act(() => select(id)) }, row.title)),
    ),
  );
}

async function editRules(): Promise<void> {
  const fields = { approve: byId<HTMLTextAreaElement>('approve'), deny: byId<HTMLTextAreaElement>('deny') };
  const lines = ({ value }: HTMLTextAreaElement) => value.split('\n').filter((line) => line.trim());
  // What was typed stays, also after a rule was refused.
  fields.approve.value ||= view?.rules.approve.join('\n') ?? '';
  fields.deny.value ||= view?.rules.deny.join('\n') ?? '';
  if (await ask('rules')) await workbench.setRules({ approve: lines(fields.approve), deny: lines(fields.deny) });
}

async function send(): Promise<void> {
  const text = message.value;
  if (!text.trim()) return;
  message.value = '';
  try {
    await inOrder((id) => workbench.send(id, text));
  } catch (error) {
    message.value = text + message.value;
    throw error;
  }
}

const on = (id: string, event: string, action: (event: Event) => unknown) =>
  byId(id).addEventListener(event, (happened) => act(() => action(happened)));

on('composer', 'submit', (event) => (event.preventDefault(), send()));
on('create', 'click', async () => (await select((await workbench.create()) ?? chat?.id), message.focus()));
on('edit-rules', 'click', editRules);
on('fork', 'click', async () => chat && select(await workbench.fork(chat.id)));
on('stop', 'click', () => chat && workbench.stop(chat.id));
on('sign-in', 'click', () =>
  view?.isSigningIn ? workbench.cancelSignIn() : workbench.signIn().then(() => select(chat?.id)),
);
on(
  'disturb',
  'click',
  ({ target }) => target instanceof HTMLButtonElement && workbench.disturb(target.value as 'crash'),
);
on('mode', 'change', async () => {
  const mode = modePicker.value as Mode;
  if (mode !== 'danger-full-access' || (await ask('confirm'))) await inOrder((id) => workbench.setMode(id, mode));
});
on('model', 'change', () => {
  const model = modelPicker.value;
  return inOrder((id) => workbench.setModel(id, model));
});
message.addEventListener('keydown', (event) => {
  // While an input method is composing, Enter picks a candidate.
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  void act(send);
});

workbench.onUpdate((update) => {
  if ('view' in update) {
    view = update.view;
    draw();
  } else if (update.conversation === chat?.id) {
    chat.receive(update.notification);
  }
});
void act(() => Promise.all([select(localStorage.selected), watchServer()]));
