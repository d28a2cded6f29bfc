import { next } from './events.js';

export const setGoal = (thread) => thread.request('thread/goal/set', { objective: 'Keep going.', status: 'active' });

/** Resolves in the gap after the goal's first turn. */
export async function runFirstTurnOfGoal(thread) {
  const [turn] = await Promise.all([next(thread, 'turn'), setGoal(thread)]);
  await turn.result;
}

/** Which thread and turn a model request is for. */
export const metadataOf = ({ headers }) => JSON.parse(headers['x-codex-turn-metadata']);

/** For a call that the goal's next turn may beat. */
export function unlessTurnActive(error) {
  if (error.code !== 'TURN_ACTIVE') throw error;
}
