import { randomUUID } from 'node:crypto';
import { until } from '../run.js';
import type { Connection, Json } from './connection.js';

/** Does what a user does in DSH's stock page, through the API. */
export class Client {
  readonly connection: Connection;
  /** Log events, streamed chunks and requests to the user, each with the id of its session. */
  readonly #heard: Json[] = [];
  readonly #followed = new Map<string, Promise<Json[]>>();
  #clientId: Promise<string> | undefined;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** For the methods that take one `request`. */
  rpc(method: string, request: object): Promise<Json> {
    return this.call(method, { request });
  }

  call(method: string, args: object = {}): Promise<Json> {
    return this.connection.call(method, { args });
  }

  /** One of the Bundle's own routes. */
  route(name: string, payload: object): Promise<Json> {
    return this.connection.call(`codex-host/${name}`, payload);
  }

  async command(agentId: string, line: string): Promise<Json> {
    return (await this.call('commands/execute', { agentId, line, submittedAttachments: [] })).result;
  }

  async projections(sessionId: string): Promise<Json> {
    return (await this.rpc('session/projections', { sessionId })).values;
  }

  /** A Codex session's mode, and another's permission preset. */
  async mode(sessionId: string): Promise<string> {
    const { codexMode, permissions } = await this.projections(sessionId);
    return codexMode ?? permissions.currentValue;
  }

  async stockPresets(): Promise<string[]> {
    return (await this.call('permissionPresets/catalog')).options.map(({ value }: Json) => value);
  }

  async untilProvider(sessionId: string, provider: string): Promise<void> {
    const current = async () => (await this.projections(sessionId)).modelSelection.next?.provider ?? '';
    await until(`the model is ${provider}'s`, async () => (await current()).startsWith(provider));
  }

  /** Opens the session as a page does, and gives its log so far. */
  async history(sessionId: string): Promise<Json[]> {
    const opening = this.#followed.get(sessionId) ?? this.#follow(sessionId);
    this.#followed.set(sessionId, opening);
    return [...(await opening), ...this.#heard.filter((heard) => heard.sessionId === sessionId && 'seq' in heard)];
  }

  prompt(sessionId: string, content: string | object[], mode = 'queue'): Promise<unknown> {
    return this.rpc('session/prompt', {
      sessionId,
      requestId: randomUUID(),
      mode,
      content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
    });
  }

  async begin(sessionId: string, content: string | object[] = 'go') {
    await Promise.all([this.history(sessionId), (this.#clientId ??= this.#listen())]);
    const from = this.#heard.length;
    const events = (type?: string): Json[] =>
      this.#heard.slice(from).filter((heard) => heard.sessionId === sessionId && (!type || heard.type === type));
    const answered = new Set();
    const reach = async (type: string) => {
      const find = () => events(type).find((event) => !answered.has(event));
      await until(`DSH sends ${type}`, () => Boolean(find()), 30_000);
      return find();
    };
    const respond = async (type: string, outcome: object) => {
      const asked = await reach(type);
      answered.add(asked);
      await this.call('$events/result', { clientId: await this.#clientId, eventId: asked.eventId, outcome });
      return asked.request;
    };
    await this.prompt(sessionId, content);
    return {
      events,
      reach,
      approve: (value: string) => respond('approval/request', { kind: 'result', value }),
      answer: (answers: object[]) => respond('user-questions/request', { kind: 'result', value: { answers } }),
      /** As a client that cannot show questions does. */
      passQuestion: () => respond('user-questions/request', { kind: 'next' }),
      end: async () => summaryOf(await reach('turn/end'), events),
    };
  }

  async turn(sessionId: string, content?: string | object[]) {
    return (await this.begin(sessionId, content)).end();
  }

  async #follow(sessionId: string): Promise<Json[]> {
    const request = { address: { kind: 'session', sessionId }, assistantStream: true };
    const { records } = await this.connection.stream('session/follow', { request }, ({ event, frame }) => {
      if (event) this.#heard.push({ ...event, sessionId });
      else if (frame?.chunk) this.#heard.push({ type: 'chunk', chunk: frame.chunk, sessionId });
    });
    return records.map(({ event }: Json) => event);
  }

  async #listen(): Promise<string> {
    const { clientId } = await this.connection.stream('$events', {}, ({ type, event, eventId, agentId, request }) => {
      if (type === 'waterfall') this.#heard.push({ type: event, eventId, request, sessionId: agentId });
    });
    return clientId;
  }
}

function summaryOf({ seq, data }: Json, events: (type?: string) => Json[]) {
  const blocks: Json[] = events('assistant/message').flatMap((event) => event.data.message.content);
  return {
    seq,
    events,
    blocks,
    /** 'completed', 'aborted', 'blocked', or an error's code. */
    ending: data.reason.error?.code ?? data.reason.kind,
    message: data.reason.error?.message,
    text: blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(''),
    results: events('tool/result').map((event): string => event.data.message.content[0]?.text ?? ''),
    timesAsked: events('approval/request').length,
  };
}

/** The decisions that the Bundle has logged among these events. */
export function decisionsIn(events: Json[]): string[] {
  return events
    .filter(({ type, data }) => type === 'hook/result' && data.point !== 'codex/turn')
    .map(({ data }) => `${data.point} ${data.decision}`);
}
