import { once } from 'node:events';
import { WebSocket } from 'undici';
import { until } from '../run.js';
import { type Json, post, rpc } from './server.js';

/** Talks to a DSH host as its web page does. */
export class Client {
  readonly url: string;
  readonly #frames: Json[] = [];

  constructor(url: string) {
    this.url = url;
  }

  async connect(): Promise<this> {
    const socket = new WebSocket(`${this.url.replace('http', 'ws')}/api/events.mux`);
    socket.addEventListener('message', ({ data }) => this.#frames.push(JSON.parse(data)));
    await once(socket, 'open');
    return this;
  }

  rpc(method: string, payload?: object): Promise<Json> {
    return rpc(this.url, method, payload);
  }

  async command(agentId: string, line: string): Promise<Json> {
    return (await this.rpc('commands/execute', { args: { agentId, line, images: [] } })).result;
  }

  /** The current value, and then the options. */
  async permissions(sessionId: string, field = 'value'): Promise<string[]> {
    const { currentValue, options } = (await this.rpc('session.history', { sessionId })).projections.values.permissions;
    return [currentValue, ...options.map((option: Json) => option[field])];
  }

  prompt(sessionId: string, content: string | object[], mode = 'queue'): Promise<unknown> {
    return this.rpc('session.prompt', {
      sessionId,
      mode,
      content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    });
  }

  async begin(sessionId: string, content: string | object[] = 'go') {
    const from = this.#frames.length;
    const frames = () => this.#frames.slice(from).filter(({ payload }) => payload.sessionId === sessionId);
    const events = (type?: string): Json[] =>
      frames()
        .map(({ payload }) => payload.event)
        .filter((event) => event && (!type || event.type === type));
    const answered = new Set();
    const reach = async (type: string) => {
      const find = () =>
        frames().find((frame) => !answered.has(frame) && (frame.payload.event ?? frame.payload).type === type);
      await until(`DSH sends ${type}`, () => Boolean(find()), 30_000);
      return find();
    };
    const respond = async (type: string, value: (payload: Json) => object) => {
      const frame = await reach(type);
      answered.add(frame);
      await post(this.url, 'respond', {
        type: 'client-response',
        rpcId: frame.rpcId,
        result: { ok: true, value: { sessionId, ...value(frame.payload) } },
      });
      return frame.payload;
    };
    await this.prompt(sessionId, content);
    return {
      reach,
      approve: (outcome: string) => respond('approval/requested', ({ approvalId }) => ({ approvalId, outcome })),
      answer: (answers: object[]) => respond('question/requested', () => ({ answer: { answers } })),
      async end() {
        const { seq, data } = (await reach('turn/end')).payload.event;
        const blocks: Json[] = events('assistant/message').flatMap((event) => event.data.message.content);
        return {
          seq,
          events,
          blocks,
          /** 'completed', 'aborted', 'blocked', or an error's code. */
          ending: data.reason.error?.code ?? data.reason.kind,
          message: data.reason.error?.message,
          text: blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(''),
          results: events('tool/result').map((event): string => event.data.message.content[0].content[0]?.text ?? ''),
          wasAsked: frames().some(({ payload }) => payload.type === 'approval/requested'),
        };
      },
    };
  }

  async turn(sessionId: string, content?: string | object[]) {
    return (await this.begin(sessionId, content)).end();
  }
}
