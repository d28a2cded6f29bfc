declare module '@deepseek-ai/cordis' {
  import type { Agent, PreStepDecision } from '@deepseek-ai/dsh-agent';
  import type {
    Attachment,
    GenerateOptions,
    LlmAdapter,
    Message,
    ModelSelection,
    StreamChunk,
  } from '@deepseek-ai/dsh-llm';
  import type { Session, SessionEvent, SessionHeader } from '@deepseek-ai/dsh-session';
  import type { GuardDecision, ToolDefinition, ToolExecution } from '@deepseek-ai/dsh-tools';
  import type { Outcome, UserApprovalRequest } from '@deepseek-ai/dsh-user-approval';

  type Waterfall<Subject, Result> = (subject: Subject, next: () => Promise<Result>) => Promise<Result>;
  type AgentEvent = (at: { agent: Agent }) => void;
  type Schema = { parse(value: unknown): unknown };

  /** A row of the profile. */
  export interface Entry {
    disabled: boolean;
    options: { id: string; name: string };
  }

  export interface Fiber {
    entry?: Entry;
    state: number;
  }

  export interface Events {
    'agent/created': AgentEvent;
    'agent/disposed': AgentEvent;
    'agent/inbox/claimed': AgentEvent;
    'agent/inbox/inserted': AgentEvent;
    'agent/pre-step': Waterfall<{ agent: Agent; messages: Message[] }, PreStepDecision>;
    'agent/request': Waterfall<{ agent: Agent }, ModelSelection>;
    'agent/turn-stopping'(at: { agent: Agent }): Promise<void> | void;
    'approval/request': Waterfall<UserApprovalRequest, Outcome>;
    'internal/config'(this: Fiber, config: unknown, next: () => unknown): unknown;
    'permission-presets/catalog-changed'(): void;
    'session/event'(session: Session, event: SessionEvent): void;
    'settings/document-updated'(): void;
    'tools/execute': Waterfall<ToolExecution, unknown>;
    'tools/pre-execute': Waterfall<ToolExecution, GuardDecision>;
    'tools/result'(exec: ToolExecution): void;
  }

  export interface Services {
    agentDefaultModel: { currentSelection(): ModelSelection; saveSelection(selection: ModelSelection): Promise<void> };
    agentPresets: {
      register(preset: { id: string; name: string; description: string; plugins: object[] }): Promise<() => unknown>;
    };
    agents: { get(id: string): Agent | undefined };
    appExit(code: number): void;
    appReady: { onReady(listener: () => void): () => void };
    approval: { request(request: UserApprovalRequest): Promise<Outcome> };
    attachments: {
      fileHostPath(attachment: Attachment): string | undefined;
      readImage(attachment: Attachment): Promise<{ ref: Attachment; data: Uint8Array }>;
    };
    commands: {
      register(command: {
        name: string;
        description: string;
        input: { hint: string };
        handler(call: { agent: Agent; rawInput: string }): Promise<{ kind: 'success' | 'error'; text: string }>;
      }): void;
    };
    connection: {
      fetch: {
        register(route: {
          path: string;
          methods: string[];
          requestBody: 'buffered';
          fetch(request: Request): Promise<Response>;
        }): void;
      };
    };
    llm: {
      listModels(provider: string): Promise<{ id: string }[]>;
      listProviders(): { id: string }[];
      registerAdapter(providers: string[], adapter: LlmAdapter): { replace(providers: string[]): void };
      stream(options: GenerateOptions): AsyncIterable<StreamChunk>;
    };
    loader: { entries(): Iterable<Entry> };
    permissionPresets: {
      presets: Record<string, { sandbox: string; approval: string }>;
      current(session: Session): string;
    };
    sandboxPolicy: { resolve(request: { session: Session }): { workspaceRoot: string } };
    sessionController: { selectModel(request: ModelSelection & { sessionId: string }): Promise<unknown> };
    sessionProjections: {
      register<State>(projection: {
        key: string;
        stateVersion: number;
        stateSchema: Schema;
        init(header: SessionHeader, inheritedEvents: number): State;
        apply(state: State, event: SessionEvent): State;
        wire?: { viewSchema: Schema; view(state: State): unknown };
      }): unknown;
      stateOf<State>(session: Session, key: string): State;
    };
    sessions: { get(id: string): Session | undefined; list(): Session[]; flush(session: Session): Promise<void> };
    systemPrompt: { section(section: { name: string; order: number; text(at: { agent?: Agent }): string }): void };
    tools: { register<Result>(tool: ToolDefinition<Result>): void };
    workingDirectory: { get(session: Session): string };
    userQuestions: {
      ask(request: {
        agent: Agent;
        signal: AbortSignal;
        questions: object[];
      }): Promise<{ answers: { id: string; selected: string[]; custom?: string }[] }>;
    };
  }

  /** A service can be read as a property only where it is injected. `get` reads any. */
  export interface Context extends Services {
    readonly fiber: Fiber;
    readonly root: Context;
    effect(setUp: () => () => unknown): void;
    emit<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): void;
    get<Name extends keyof Services>(name: Name): Services[Name] | undefined;
    inject(services: (keyof Services)[], use: (ctx: Context) => unknown): void;
    on<Name extends keyof Events>(
      name: Name,
      listener: Events[Name],
      options?: { prepend?: true; global?: true },
    ): () => void;
    plugin<Config>(plugin: { apply(ctx: Context, config: Config): unknown }, config: Config): PromiseLike<unknown>;
    provide<Name extends keyof Services>(name: Name, service: Services[Name]): void;
    waterfall<Name extends keyof Events>(name: Name, ...args: Parameters<Events[Name]>): ReturnType<Events[Name]>;
  }
}
