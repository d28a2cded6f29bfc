// What one host's lines add up to: its servers, and all that has a beginning and an end.

export type Kind = 'server' | 'stop' | 'turn' | 'request' | 'prompt' | 'command' | 'mcp-server' | 'hook';

export interface Span {
  kind: Kind;
  name: string;
  threadId?: string;
  /** Milliseconds since 1970. */
  began: number;
  ended?: number;
  outcome?: string;
}

/** A turn or a request that has not ended. */
export interface Wait {
  what: string;
  threadId?: string;
  waitedMs: number;
  waitingFor: string;
}

export interface Server {
  number: number;
  pid?: number;
  began: number;
  ended?: number;
  /** When it last wrote to its output. A trace does not tell. */
  lastHeard?: number;
  /** The host's reason for the stop, or 'app gone'. */
  reason?: string;
  /** For the reason 'failed'. */
  cause?: string;
  exit?: { code?: unknown; signal?: unknown };
  forced?: boolean;
  survivors?: unknown;
  /** Its last lines. */
  stderr: string[];
  /** What was under way when it began to stop. */
  waits?: Wait[];
}

/** Beyond this many, the oldest spans that have ended are forgotten. */
const MAX_SPANS = 500_000;
/** Codex tells of a required MCP server only after it has answered these. */
export const OPENS_THREAD = /^thread\/(start|resume|fork) /;
const BLOCKERS: Partial<Record<Kind, (name: string) => string>> = {
  prompt: (name) => `the app's answer to ${name}`,
  'mcp-server': (name) => `the start of the MCP server ${name}`,
  hook: (name) => `the hook ${name}`,
  command: (name) => `the command ${name}`,
};

export class Story {
  /** Among the hosts of the file, from 1. */
  readonly number: number;
  readonly appPid: number;
  /** It has the messages. */
  readonly isRecording: boolean;
  readonly servers: Server[] = [];
  readonly spans: Span[] = [];
  /** For the summary, such as a turn that has failed. */
  readonly remarks: string[] = [];
  readonly #open = new Map<string, Span>();
  /** The messages stop before the lifecycle does. */
  isFull = false;
  /** Its JavaScript has run out, with the host still open. */
  hasAppEnded = false;

  constructor(number: number, appPid: number, isRecording: boolean) {
    this.number = number;
    this.appPid = appPid;
    this.isRecording = isRecording;
  }

  /** That server, or without a number the latest. A trace may begin in the middle of a server's life. */
  server(number: number | undefined, time: number): Server {
    return (
      this.servers.findLast((server) => server.number === (number ?? server.number)) ?? this.addServer(number, time)
    );
  }

  addServer(number = this.servers.length + 1, began: number): Server {
    const server = { number, began, stderr: [] };
    this.servers.push(server);
    this.open('server', String(number), `server ${number}`, began);
    return server;
  }

  /** A span that is open already stays as it is. */
  open(kind: Kind, id: string, name: string, began: number, threadId?: string): void {
    if (this.#open.has(`${kind} ${id}`)) return;
    const span = { kind, name, began, threadId };
    this.#open.set(`${kind} ${id}`, span);
    if (this.spans.push(span) > MAX_SPANS) this.spans.splice(0, MAX_SPANS / 2);
  }

  close(kind: Kind, id: string, ended: number, outcome?: string): Span | undefined {
    const span = this.#open.get(`${kind} ${id}`);
    this.#open.delete(`${kind} ${id}`);
    return span && Object.assign(span, { ended, outcome });
  }

  closeAll(isMeant: (span: Span) => boolean, ended: number, outcome: string): void {
    for (const [key, span] of this.#open)
      if (isMeant(span)) this.close(span.kind, key.slice(span.kind.length + 1), ended, outcome);
  }

  waits(now: number): Wait[] {
    const open = [...this.#open.values()];
    const lastHeard = this.servers.at(-1)?.lastHeard;
    return open
      .filter(({ kind }) => kind === 'turn' || kind === 'request')
      .map((span) => {
        const isSilent = span.kind === 'request' && lastHeard !== undefined && lastHeard <= span.began;
        const silence = isSilent ? ', which has written nothing since' : '';
        const codex = OPENS_THREAD.test(span.name) ? 'Codex, or for a required MCP server to start' : `Codex${silence}`;
        return {
          what: span.kind === 'turn' ? span.name : `request ${span.name}`,
          threadId: span.threadId,
          waitedMs: now - span.began,
          waitingFor:
            (isSilent ? undefined : blockerAmong(open, span)) ??
            (span.kind === 'turn' ? 'the model, or for Codex' : codex),
        };
      });
  }

  /** What else was going on for most of a span that has just ended. */
  heldUpBy(span: Span): string | undefined {
    const { began, ended = began } = span;
    const overlap = (other: Span) => Math.min(other.ended ?? ended, ended) - Math.max(other.began, began);
    return blockerAmong(
      this.spans.slice(-1000).filter((other) => overlap(other) > (ended - began) / 2),
      span,
    );
  }
}

/** Codex answers a request while a prompt is open or a command runs, and an earlier turn's command holds up nothing. */
function blockerAmong(spans: Span[], waiting: Span): string | undefined {
  for (const [kind, describe] of Object.entries(BLOCKERS)) {
    const canBlock = (span: Span) => kind === 'mcp-server' || (waiting.kind === 'turn' && span.began >= waiting.began);
    const blocker = spans.findLast(
      (span) => span.kind === kind && span.threadId === waiting.threadId && canBlock(span),
    );
    if (blocker) return describe(blocker.name);
  }
  return undefined;
}
