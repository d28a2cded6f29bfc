// Follows conversations in each host's own way, and draws nothing, since that costs the same with any host.
import { connect } from '../../../lib/client/index.mjs';

const until = (store, holds) =>
  new Promise((resolve) => {
    const check = () => holds(store.getSnapshot()) && resolve(store.getSnapshot());
    store.subscribe(check);
    check();
  });

let client;
let conversations = [];
const hasAnswered = ({ turns }) => turns.at(-1)?.status === 'completed';

globalThis.withHost = {
  async create(cwd, count) {
    client = connect();
    for (let made = 0; made < count; made++) conversations.push(await client.create({ cwd, mode: 'read-only' }));
    return conversations.map((conversation) => conversation.getSnapshot().id);
  },
  async open(ids) {
    client ??= connect();
    await until(client.status, ({ state }) => state === 'connected');
    conversations = await Promise.all(ids.map((id) => client.open(id)));
    return conversations.flatMap((one) => one.getSnapshot().turns.map(({ items }) => items.at(-1).text.length));
  },
  async answers(prompts = []) {
    await Promise.all(prompts.map((prompt, index) => conversations[index].send(prompt)));
    const states = await Promise.all(conversations.map((conversation) => until(conversation, hasAnswered)));
    return states.map(({ turns }) => turns.at(-1).items.at(-1).text);
  },
};

/** As a React app keeps its state: each change makes a new list of items. */
const threads = new Map();
const answers = [];
let onAnswer;

function fold({ method, params }) {
  const items = threads.get(params.threadId) ?? [];
  const put = (item) => {
    const index = items.findIndex(({ id }) => id === item.id);
    threads.set(params.threadId, index === -1 ? [...items, item] : items.with(index, item));
  };
  if (params.delta !== undefined) {
    const item = items.find(({ id }) => id === params.itemId);
    put({ ...item, streamed: (item.streamed ?? '') + params.delta });
  } else if (params.item) {
    put({ ...items.find(({ id }) => id === params.item.id), ...params.item });
  } else if (method === 'turn/completed') {
    answers.push(items.at(-1).streamed);
    onAnswer?.();
  }
}

globalThis.peer?.onNotification(fold);
addEventListener('message', ({ data, ports: [port] }) => {
  if (data === 'peer') port.onmessage = (batch) => JSON.parse(batch.data).forEach(fold);
});
globalThis.withPeer = {
  answers: (count) => new Promise((resolve) => (onAnswer = () => answers.length === count && resolve(answers))),
};
