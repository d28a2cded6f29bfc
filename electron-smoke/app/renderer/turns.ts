import type { TurnState } from 'codex-host/client';
import { type Part, drawParts, element } from './dom.js';
import { linesOf, statusBadge, viewOf } from './items.js';

const STEP_MARKS = { completed: '✓', inProgress: '▸', pending: '○' };
const ENDINGS: Partial<Record<TurnState['status'], string>> = {
  interrupted: 'Stopped',
  failed: 'Failed',
  lost: 'Lost',
};

export function turnPart(turn: TurnState, cwd: string): Part {
  return {
    key: turn.id,
    data: turn,
    draw: (node = element('section', { className: 'turn' })) => drawTurn(node, turn, cwd),
  };
}

/** Folded away until the user opens it. */
export function subAgentPart(turn: TurnState, number: number, cwd: string): Part {
  const draw = (node: HTMLElement = element('details', { className: 'card' })) => {
    const summary = () => element('summary', {}, `Sub-agent ${number + 1} `, statusBadge(turn.status));
    return drawParts(node, [{ key: 'summary', data: turn.status, draw: summary }, turnPart(turn, cwd)]);
  };
  return { key: `agent ${turn.id}`, data: turn, draw };
}

function drawTurn(node: HTMLElement, { items, plan, diff, status, error }: TurnState, cwd: string): HTMLElement {
  const parts: Part[] = items.map((item) => ({ key: item.id, data: item, draw: () => viewOf(item, cwd) }));
  if (plan) {
    const steps = () => plan.steps.map(({ step, status }) => element('li', {}, `${STEP_MARKS[status]} ${step}`));
    parts.push({ key: ' plan', data: plan, draw: () => element('ul', { className: 'steps' }, ...steps()) });
  }
  if (diff) parts.push({ key: ' diff', data: diff, draw: (earlier) => diffCard(diff, earlier) });
  if (ENDINGS[status]) {
    const words = [ENDINGS[status], error?.message.split('\n')[0]].filter(Boolean).join(': ');
    parts.push({ key: ' ending', data: words, draw: () => element('p', { className: `ending ${status}` }, words) });
  }
  return drawParts(node, parts);
}

function diffCard(diff: string, earlier: HTMLElement | undefined): HTMLElement {
  const files = diff.match(/^diff --git /gm)?.length ?? 1;
  const summary = element('summary', {}, `This turn changed ${files} ${files === 1 ? 'file' : 'files'}`);
  return element('details', { className: 'card', open: earlier?.hasAttribute('open') }, summary, linesOf(diff));
}
