import { pause, requestUserInput, text } from 'codex-host/testing';
import { expect, test } from 'vitest';
import { kill, next, record } from '../support/events.js';
import { mcpCall, mcpConfig } from '../support/mcp.js';
import { real } from '../support/real.js';

const nextQuestion = async (host) => (await next(host, 'questions', (list) => list.length))[0];
const PLAN = { collaborationMode: { mode: 'plan' } };

test('a deferred question and a deferred elicitation are listed, and answered once by id', async () => {
  const { host, start, stub, modelSaw } = await real({ fallback: text('done') });
  const thread = await start({ onQuestion: 'defer', onElicitation: 'defer', config: mcpConfig() });
  const [lists, approvals] = [record(host, 'questions'), record(host, 'approvals')];
  stub.push(requestUserInput('Tabs?'), mcpCall('ask_colour'));
  const asked = nextQuestion(host);
  const turn = await thread.startTurn('plan', PLAN);
  const question = await asked;
  const origin = { threadId: thread.id, rootThreadId: thread.id };
  expect(structuredClone(host.pendingQuestions())).toMatchObject([
    { ...origin, kind: 'question', params: { questions: [{ question: 'Tabs?' }] } },
  ]);
  const [elicited, answer] = [nextQuestion(host), { answers: { q1: { answers: ['Spaces, please'] } } }];
  expect(host.answerApproval(question.id, 'accept')).toBe(false);
  expect([host.answerQuestion(question.id, answer), host.answerQuestion(question.id, answer)]).toEqual([true, false]);
  expect(await elicited).toMatchObject({ ...origin, kind: 'elicitation', params: { message: 'Which colour?' } });
  expect(host.answerQuestion((await elicited).id, { action: 'accept', content: { colour: 'teal' } })).toBe(true);
  await turn.result;
  expect(modelSaw()).toMatch(/Spaces, please.*elicited accept teal/);
  expect([lists.map((list) => list.length), approvals]).toEqual([[1, 0, 1, 0], []]);
});

test.each([
  ['Stop', ({ turn }) => turn.interrupt()],
  ['release()', ({ thread }) => thread.release()],
  ['a crash', ({ host }) => kill(host)],
])('%s withdraws a question', async (_, end) => {
  const { host, start, stub } = await real({ fallback: pause() });
  const [thread, asked] = [await start({ onQuestion: 'defer' }), nextQuestion(host)];
  stub.push(requestUserInput('Tabs?'));
  const turn = await thread.startTurn('plan', PLAN);
  const { id } = await asked;
  await end({ host, thread, turn });
  expect([host.pendingQuestions(), host.answerQuestion(id, { answers: {} })]).toEqual([[], false]);
});
