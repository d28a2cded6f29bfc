import { type Conversation, type Mode, connect } from 'codex-host/client';
import type { Overview } from '../api.js';
import { drawConversation } from './conversation.js';
import { drawDiagnostics } from './diagnostics.js';
import { ask, byId, element, redraw } from './dom.js';
import { refreshWire } from './wire.js';

const MODES: Record<Mode, string> = {
  'read-only': 'Read only',
  'ask-for-approval': 'Ask for approval',
  'approve-for-me': 'Approve for me',
  'danger-full-access': 'Full access',
};
const UNTITLED = 'New conversation';
const REFRESH_MS = 500;
const message = byId<HTMLTextAreaElement>('message');
const modePicker = byId<HTMLSelectElement>('mode');
const modelPicker = byId<HTMLSelectElement>('model');
const planSwitch = byId<HTMLInputElement>('plan');

const client = connect();
let conversation: Conversation | undefined;
/** The conversation that was chosen last, which may still be opening. */
let chosen: Promise<Conversation | undefined> = Promise.resolve(undefined);
let overview: Overview | undefined;
let choices = { modes: [] as Mode[], models: new Map<string, string>() };
let lastError: string | undefined;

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

/** If it does not open, the one before stays. */
function show(opening: (earlier: Conversation | undefined) => Promise<Conversation | undefined>) {
  const shown = chosen.then(async (earlier) => {
    const opened = await opening(earlier);
    if (!opened || opened === earlier) return earlier;
    earlier?.close();
    (conversation = opened).subscribe(draw);
    localStorage.selected = sessionStorage.selected = opened.getSnapshot().id;
    draw();
    byId('scroller').scrollTop = byId('scroller').scrollHeight;
    return opened;
  });
  chosen = shown.catch(() => conversation);
  return shown;
}

async function create(): Promise<Conversation | undefined> {
  const cwd = (await workbench('inspect')).demoFolder ?? (await workbench('chooseFolder'));
  return cwd ? client.create({ cwd }) : undefined;
}

/** Makes a conversation if there is none. */
async function current(): Promise<Conversation> {
  const shown = await show(async (earlier) => earlier ?? create());
  if (!shown) throw new Error('Choose a folder for Codex to work in.');
  return shown;
}

function draw(): void {
  const [state, status] = [conversation?.getSnapshot(), client.status.getSnapshot()];
  const isLost = status.state === 'connecting' && overview !== undefined;
  const problem = isLost ? "The host's process was lost. Starting another…" : (lastError ?? status.problem);
  Object.assign(byId('problem'), { hidden: !problem, textContent: problem });
  drawSidebar(state?.id);

  byId('title').textContent = state?.title || UNTITLED;
  const window = state?.usage?.modelContextWindow;
  const context = window ? ` · ${Math.floor((100 * (state.contextLeft ?? 0)) / window)}% of the context left` : '';
  const folder = state?.cwd.split(/[\\/]/).slice(-2).join('/');
  Object.assign(byId('cwd'), { title: state?.cwd ?? '', textContent: state ? `in ${folder}${context}` : '' });
  for (const id of ['fork', 'undo']) byId<HTMLButtonElement>(id).disabled = !state?.turns.length || state.isBusy;
  for (const id of ['stop', 'enqueue']) byId(id).hidden = !state?.isBusy;
  byId('send').textContent = state?.turns.at(-1)?.status === 'inProgress' ? 'Steer' : 'Send';

  const modes = new Set([...choices.modes, state?.mode ?? 'ask-for-approval']);
  const models = new Map([[state?.model ?? '', state?.model || 'Default model'], ...choices.models]);
  redraw(modePicker, [...modes], () => [...modes].map((mode) => new Option(MODES[mode], mode)));
  redraw(modelPicker, [...models], () => [...models].map(([model, name]) => new Option(name, model)));
  Object.assign(modePicker, { value: state?.mode ?? 'ask-for-approval', disabled: state?.isBusy });
  Object.assign(modelPicker, { value: state?.model ?? '', disabled: false });
  planSwitch.checked = state?.collaborationMode === 'plan';
  drawConversation(conversation, overview?.audits ?? [], act);
}

function drawSidebar(selected: string | undefined): void {
  byId('sandbox').hidden = choices.modes.length === 0 || choices.modes.some((mode) => mode !== 'danger-full-access');
  byId('scripted').hidden = !overview?.demoFolder;
  byId('sign-in').textContent = overview?.isSigningIn ? 'Cancel sign-in' : 'Sign in with ChatGPT';
  const rows = client.conversations.getSnapshot().map(({ id, title, isBusy, needsAnswer }) => {
    const className = needsAnswer ? 'asking' : isBusy ? 'busy' : '';
    return { id, title: title || UNTITLED, className, ariaCurrent: String(id === selected) };
  });
  const select = (id: string) => act(() => show(() => client.open(id)));
  redraw(byId('conversations'), rows, () =>
    rows.map(({ id, ...row }) =>
      element('li', {}, element('button', { ...row, onclick: () => select(id) }, row.title)),
    ),
  );
}

async function refreshOverview(): Promise<void> {
  // It fails while the host's process is being replaced.
  const latest = await workbench('inspect').catch(() => undefined);
  // Signing in has replaced the scripted model, and its conversations with it.
  if (latest && overview && latest.demoFolder !== overview.demoFolder) return location.reload();
  if (latest) {
    drawDiagnostics((overview = latest));
    await refreshWire(latest).catch(() => {});
  }
  draw();
  setTimeout(refreshOverview, REFRESH_MS);
}

async function begin(): Promise<void> {
  const listed = Promise.all([client.allowedModes(), client.models()]);
  const shown = show(async () => {
    await listed.catch(() => {});
    const rows = client.conversations.getSnapshot();
    const row = rows.find(({ id }) => id === (sessionStorage.selected ?? localStorage.selected)) ?? rows[0];
    return row && client.open(row.id);
  });
  const [modes, models] = await listed;
  choices = { modes, models: new Map(models.map(({ model, displayName }) => [model, displayName])) };
  await shown;
}

async function setUpSandbox(mode: 'elevated' | 'unelevated'): Promise<void> {
  byId('sandbox').inert = true;
  await workbench('setUpSandbox', mode).finally(() => (byId('sandbox').inert = false));
  choices.modes = await client.allowedModes();
}

async function editRules(): Promise<void> {
  const fields = { approve: byId<HTMLTextAreaElement>('approve'), deny: byId<HTMLTextAreaElement>('deny') };
  const lines = ({ value }: HTMLTextAreaElement) => value.split('\n').filter((line) => line.trim());
  // What was typed stays, also after a rule was refused.
  fields.approve.value ||= overview?.rules.approve.join('\n') ?? '';
  fields.deny.value ||= overview?.rules.deny.join('\n') ?? '';
  if (await ask('rules')) await workbench('setRules', { approve: lines(fields.approve), deny: lines(fields.deny) });
}

/** What was typed comes back if it cannot be sent. */
async function submit(isQueued: boolean): Promise<void> {
  const text = message.value;
  if (!text.trim()) return;
  message.value = '';
  try {
    const { queue, steer, send, getSnapshot } = await current();
    await (isQueued ? queue : getSnapshot().turns.at(-1)?.status === 'inProgress' ? steer : send)(text);
  } catch (error) {
    message.value = text + message.value;
    throw error;
  }
}

/** The message goes back to where it was typed. */
async function undo(): Promise<void> {
  const turn = conversation?.getSnapshot().turns.at(-1);
  if (!turn) return;
  await conversation?.revert(turn.id);
  const [first] = turn.items;
  if (first?.type === 'userMessage' && first.content[0]?.type === 'text') message.value ||= first.content[0].text;
}

async function fork(source: Conversation | undefined): Promise<Conversation | undefined> {
  const forked = await source?.fork();
  await forked?.rename(`Fork of ${source?.getSnapshot().title}`.slice(0, 80));
  return forked;
}

async function showLeftovers(): Promise<void> {
  const demo = await show(() => client.create({ cwd: overview?.leftoversFolder ?? '' }));
  await demo?.send('Leave a daemon and a stubborn MCP server.');
}

const on = (id: string, event: string, action: (event: Event) => unknown) =>
  byId(id).addEventListener(event, (happened) => act(() => action(happened)));

/** The control's value is read at once, since drawing puts back the one in force. */
const onChange = <T>(id: string, read: () => T, change: (conversation: Conversation, value: T) => unknown) =>
  on(id, 'change', async () => {
    const value = read();
    await change(await current(), value);
  });

on('composer', 'submit', (event) => (event.preventDefault(), submit(false)));
on('enqueue', 'click', () => submit(true));
on('create', 'click', async () => (await show(create), message.focus()));
on('new-window', 'click', () => workbench('openWindow'));
on('edit-rules', 'click', editRules);
on('earlier', 'click', () => conversation?.loadEarlier());
on('fork', 'click', () => show(fork));
on('undo', 'click', undo);
on('stop', 'click', () => conversation?.interrupt());
on('leftovers', 'click', showLeftovers);
on('set-up', 'click', () => setUpSandbox('elevated'));
on('set-up-unelevated', 'click', () => setUpSandbox('unelevated'));
on('sign-in', 'click', () => workbench(overview?.isSigningIn ? 'cancelSignIn' : 'signIn'));
on(
  'disturb',
  'click',
  ({ target }) => target instanceof HTMLButtonElement && workbench('disturb', target.value as 'crash'),
);
onChange(
  'mode',
  () => modePicker.value as Mode,
  ({ setMode }, mode) => setMode(mode),
);
onChange(
  'model',
  () => modelPicker.value,
  ({ setModel }, model) => setModel(model),
);
onChange(
  'plan',
  () => planSwitch.checked,
  ({ setCollaborationMode }, isOn) => setCollaborationMode(isOn ? 'plan' : 'default'),
);
message.addEventListener('keydown', (event) => {
  // While an input method is composing, Enter picks a candidate.
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  void act(() => submit(false));
});

client.conversations.subscribe(draw);
client.status.subscribe(draw);
void act(begin);
void refreshOverview();
