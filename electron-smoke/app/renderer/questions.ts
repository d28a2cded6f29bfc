import type { PendingQuestion, QuestionAnswer } from 'codex-host/client';
import type { McpServerElicitationRequestParams, ToolRequestUserInputQuestion } from 'codex-host/protocol';
import { element } from './dom.js';

type Answer = (answer: QuestionAnswer) => void;

export function questionCard({ kind, params }: PendingQuestion, answer: Answer): HTMLElement {
  return kind === 'question' ? modelsQuestions(params.questions, answer) : elicitation(params, answer);
}

function modelsQuestions(questions: ToolRequestUserInputQuestion[], answer: Answer): HTMLElement {
  const fieldsets = questions.map(({ id, question, options, isSecret }) => {
    const choices = (options ?? []).map(({ label, description }, index) => {
      const radio = element('input', { type: 'radio', name: id, value: label, checked: index === 0 });
      return element('label', {}, radio, label, description === label ? '' : element('small', {}, description));
    });
    const placeholder = choices.length > 0 ? 'Or in your own words' : 'Your answer';
    const own = element('input', {
      type: isSecret ? 'password' : 'text',
      name: id,
      placeholder,
      ariaLabel: placeholder,
    });
    return element('fieldset', {}, element('legend', {}, question), ...choices, own);
  });
  return form('Codex asks', fieldsets, [], (data) => {
    // Typed words come last, and count more than a choice.
    const answerTo = (id: string) => data.getAll(id).map(String).filter(Boolean).slice(-1);
    answer({ answers: Object.fromEntries(questions.map(({ id }) => [id, { answers: answerTo(id) }])) });
  });
}

/** It fills in a form's texts, numbers and switches. Of another kind of request, it shows the message and the address. */
function elicitation(params: McpServerElicitationRequestParams, answer: Answer): HTMLElement {
  const { message, url, requestedSchema } = params as {
    message?: string;
    url?: string;
    requestedSchema?: { properties?: Record<string, { type?: string; title?: string }> };
  };
  const inputs = Object.entries(requestedSchema?.properties ?? {}).map(([name, { type = '', title }]) => {
    const inputType = { boolean: 'checkbox', number: 'number', integer: 'number' }[type] ?? 'text';
    return element('input', { name, type: inputType, step: 'any', title: title ?? name });
  });
  const valueOf = ({ type, checked, value }: HTMLInputElement) =>
    type === 'checkbox' ? checked : type === 'number' ? Number(value) : value;
  const fields = element(
    'fieldset',
    {},
    element('legend', {}, [message, url].filter(Boolean).join(' ')),
    ...inputs.map((input) => element('label', {}, input.title, input)),
  );
  const decline = element('button', { type: 'button', onclick: () => answer({ action: 'decline' }) }, 'Decline');
  return form(`${params.serverName} asks`, [fields], [decline], () => {
    const filled = inputs.filter(({ value }) => value !== '').map((input) => [input.name, valueOf(input)]);
    answer({ action: 'accept', content: Object.fromEntries(filled) });
  });
}

function form(title: string, fields: Node[], buttons: Node[], submit: (data: FormData) => void): HTMLElement {
  const node: HTMLFormElement = element(
    'form',
    {
      className: 'card approval',
      ariaLabel: 'Question',
      onsubmit: (event) => (event.preventDefault(), submit(new FormData(node))),
    },
    element('header', {}, element('strong', {}, title)),
    ...fields,
    element('footer', {}, element('button', { className: 'primary' }, 'Answer'), ...buttons),
  );
  return node;
}
