// Draws the open conversation: its turns, and below them all that waits or still runs.
import type { Audit } from 'codex-host';
import type { Conversation } from 'codex-host/client';
import { approvalCard, auditCard } from './approvals.js';
import { type Part, byId, drawParts, element, keepingToEnd } from './dom.js';
import { textOf } from './items.js';
import { questionCard } from './questions.js';
import { subAgentPart, turnPart } from './turns.js';

/** Runs what the user asked for, and shows why if it fails. */
type Act = (action: () => unknown) => void;

export function drawConversation(conversation: Conversation | undefined, audits: Audit[], act: Act): void {
  const state = conversation?.getSnapshot();
  byId('earlier').hidden = !state?.hasEarlier;
  keepingToEnd(byId('scroller'), () => {
    drawParts(byId('chat'), state?.turns.map((turn) => turnPart(turn, state.cwd)) ?? []);
    drawParts(byId('approvals'), conversation ? openMatters(conversation, audits, act) : []);
    drawParts(byId('queue'), conversation ? queueOf(conversation, act) : []);
  });
}

function openMatters(conversation: Conversation, audits: Audit[], act: Act): Part[] {
  const { turns, subAgents, commands, approvals, questions, cwd } = conversation.getSnapshot();
  // None of these changes while it is listed.
  const fixed = (key: string, draw: () => HTMLElement): Part => ({ key, data: key, draw });
  return [
    ...subAgents.map((turn, number) => subAgentPart(turn, number, cwd)),
    ...commands.map(({ processId, command }) =>
      fixed(`command ${processId}`, () =>
        row(`Running: ${command}`, 'End', () => act(() => conversation.stopCommand(processId))),
      ),
    ),
    ...audits
      .filter(({ approval }) => approval.rootTurnId === turns.at(-1)?.id)
      .map((audit) => fixed(`audit ${audit.approval.id} ${audit.by}`, () => auditCard(audit))),
    ...approvals.map((approval) =>
      fixed(approval.id, () =>
        approvalCard(approval, (decision) => act(() => conversation.answerApproval(approval.id, decision))),
      ),
    ),
    ...questions.map((question) =>
      fixed(question.id, () =>
        questionCard(question, (answer) => act(() => conversation.answerQuestion(question.id, answer))),
      ),
    ),
  ];
}

function queueOf(conversation: Conversation, act: Act): Part[] {
  const { queue, isBusy } = conversation.getSnapshot();
  const parts: Part[] = queue.map(({ id, input }) => ({
    key: id,
    data: conversation,
    draw: () => row(`Queued: ${textOf(input)}`, 'Remove', () => act(() => conversation.unqueue(id))),
  }));
  const draw = () => row('The queue is waiting.', 'Go on', () => act(conversation.startQueue));
  return queue.length > 0 && !isBusy ? [...parts, { key: 'waiting', data: conversation, draw }] : parts;
}

function row(text: string, label: string, onclick: () => void): HTMLElement {
  return element(
    'div',
    { className: 'row' },
    element('span', { title: text }, text),
    element('button', { onclick }, label),
  );
}
