// DSH ships no type declarations. The files in this folder declare the part of DSH 0.2.1 that the Bundle uses.
declare module '@deepseek-ai/dsh-llm' {
  export type ContentBlock =
    | { type: 'text' | 'reasoning'; text: string }
    | { type: 'tool-call'; id: string; name: string; arguments: string }
    | { type: 'image' | 'file'; attachment: Attachment };

  export interface Attachment {
    name?: string;
    mediaType: string;
  }

  export interface Message {
    id: string;
    role: string;
    content: ContentBlock[];
    source: { kind: string; form?: 'notice'; summary?: string };
  }

  export interface ModelSelection {
    provider: string;
    model: string;
    reasoningEffort?: string;
  }

  export interface GenerateOptions extends ModelSelection {
    system?: string;
    messages: Message[];
    sessionId?: string;
    /** Set for a request that is no step of a session, such as that for a title. */
    purpose?: string;
    signal?: AbortSignal;
  }

  export interface ModelInfo {
    provider: string;
    id: string;
    name: string;
    description?: string;
    inputModalities: string[];
    reasoning?: { efforts: { id: string; name: string; description: string }[]; defaultEffort?: string };
  }

  export type Finish = { kind: string; failure?: { message: string } };

  export type StreamChunk =
    | { type: 'block-start'; index: number; blockType: ContentBlock['type'] }
    | { type: 'text-delta' | 'reasoning-delta'; index: number; text: string }
    | { type: 'block-end'; index: number; block: ContentBlock }
    | { type: 'usage'; usage: { inputTokens: number; outputTokens: number } }
    | { type: 'finish'; reason: Finish };

  export const APP_IDENTITY: { version: string };

  export abstract class LlmAdapter {
    providerInfo(provider: string): { id: string; name: string };
    listModels(provider: string): Promise<ModelInfo[]>;
    resolveModel(provider: string, model: string): Promise<ModelInfo>;
    abstract stream(options: GenerateOptions): AsyncIterable<StreamChunk>;
  }

  export class LlmError extends Error {
    constructor(message: string, code: string);
  }

  export class BlockAssembler {
    readonly finish: Finish;
    push(chunk: StreamChunk): void;
    blocks(): ContentBlock[];
  }

  export function createUserMessage(message: Omit<Message, 'id' | 'role'>): Message;
}
