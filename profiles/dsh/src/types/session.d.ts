declare module '@deepseek-ai/dsh-session' {
  import type { Message, ModelSelection } from '@deepseek-ai/dsh-llm';

  interface Hook {
    turn: number;
    point: string;
    handlerId: string;
  }

  export interface EventData {
    'agent-preset/selected': { agentPreset: string };
    'agent/inbox/spliced': { inserted: Message[] };
    'approval/policy': { policy: string };
    'assistant/message': { message: Message };
    'hook/invoked': Hook & { dialect: 'codex'; matcher?: string };
    'hook/result': Hook & { decision: string; durationMs: number; stderrSummary?: string };
    'model/selection': ModelSelection;
    'permission/preset': { preset: string };
    'plan/mode': { active: boolean };
    'request/header': { header: { config: ModelSelection } };
    'sandbox/mode': { mode: string };
    'step/end': object;
    'step/start': object;
    'turn/end': object;
    'turn/start': { turn: number };
    'user/message': Message;
  }

  export type SessionEvent = {
    [Type in keyof EventData]: { type: Type; seq: number; data: EventData[Type] };
  }[keyof EventData];

  export interface SessionHeader {
    cwd?: string;
    agentPreset?: string;
    origin?: string;
    parentSession?: string;
  }

  export interface Session {
    readonly id: string;
    readonly header: SessionHeader;
    append<Type extends keyof EventData>(type: Type, data: EventData[Type]): void;
    deriveMessages(): Message[];
  }
}

declare module '@deepseek-ai/dsh-agent' {
  import type { Message, ModelSelection } from '@deepseek-ai/dsh-llm';
  import type { Session } from '@deepseek-ai/dsh-session';

  export interface Agent {
    readonly id: string;
    readonly session: Session;
    readonly inbox: { nextStep: Message[]; remove(messageId: string): void };
    /** From DSH 0.2.2. */
    readonly model?: { select(selection: ModelSelection): unknown };
    cancel(cause: { kind: 'user' }, options: { keepInbox: boolean }): void;
    inject(message: Message): void;
  }

  export type PreStepDecision = { kind: 'enter'; messages: Message[] } | { kind: 'reject' };
}

declare module '@deepseek-ai/dsh-tools' {
  import type { Agent } from '@deepseek-ai/dsh-agent';
  import type { ContentBlock } from '@deepseek-ai/dsh-llm';

  export interface ToolExecution {
    agent?: Agent;
    callId: string;
    name: string;
    arguments: unknown;
    signal: AbortSignal;
  }

  export type GuardDecision =
    | { kind: 'allow' | 'cancel' }
    | { kind: 'ask' | 'deny'; reason?: string; displayReason?: { en: string; zh?: string } };

  export interface ToolDefinition<Result> {
    name: string;
    description: string;
    parameters: object;
    output: {
      schema: object;
      render(args: unknown, result: Result): ContentBlock[];
      presentationMeta?(args: unknown, result: Result): object;
    };
    execute(args: unknown, exec: ToolExecution): Promise<Result>;
    finalizeContent(exec: ToolExecution, result: { isError?: boolean }): ContentBlock[] | undefined;
  }
}

declare module '@deepseek-ai/dsh-user-approval' {
  import type { Agent } from '@deepseek-ai/dsh-agent';
  import type { Session } from '@deepseek-ai/dsh-session';

  export type Outcome = 'allowed-once' | 'rejected' | 'cancelled' | 'unavailable';

  export interface UserApprovalRequest {
    agent: Agent;
    toolName: string;
    callId?: string;
    reason?: string;
    signal?: AbortSignal;
  }

  export function setApprovalPolicy(session: Session, policy: string): void;
}

declare module '@deepseek-ai/dsh-sandbox-policy' {
  export function setSandboxMode(session: import('@deepseek-ai/dsh-session').Session, mode: string): void;
}

declare module '@deepseek-ai/dsh-subprocess' {
  export function scrubbedParentEnv(): Record<string, string>;
}
