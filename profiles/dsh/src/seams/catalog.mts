import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelInfo } from '@deepseek-ai/dsh-llm';
import type { CodexHost } from 'codex-host';
import type { Model } from 'codex-host/protocol';
import { DEFAULT_MODEL, complain, messageOf } from '../names.mjs';
import { PROVIDER } from '../shared.mjs';

/** Every page load lists the models, and should not start Codex each time. */
const KEEP_MS = 10 * 60_000;
const RETRY_MS = 5000;
/** Every session's model picker waits for the list, so a Codex that is slow to start is left out until it has. */
const WAIT_MS = 3000;
const DEFAULT: ModelInfo = {
  provider: PROVIDER,
  id: DEFAULT_MODEL,
  name: 'Codex default',
  inputModalities: ['text', 'image'],
};

/** Codex's models, as DSH lists them. */
export class Catalog {
  readonly #host: () => CodexHost;
  readonly #onLateChange: () => void;
  #models = [DEFAULT];
  #expires = 0;
  #waiting: Promise<unknown> | undefined;

  constructor(host: () => CodexHost, onLateChange: () => void) {
    this.#host = host;
    this.#onLateChange = onLateChange;
  }

  async list(): Promise<ModelInfo[]> {
    if (this.#expires <= Date.now()) this.#read();
    await this.#waiting;
    return this.#models;
  }

  async resolve(id: string): Promise<ModelInfo> {
    if (id === DEFAULT_MODEL) return DEFAULT;
    return (await this.list()).find((model) => model.id === id) ?? { ...DEFAULT, id, name: id };
  }

  /** Each account has its own models. */
  forget(): void {
    this.#expires = 0;
    this.#onLateChange();
  }

  #read(): void {
    let isLate = false;
    const read = async () => {
      this.#expires = Infinity;
      try {
        this.#models = [DEFAULT, ...(await this.#host().models()).map(infoOf)];
        this.#expires = Date.now() + KEEP_MS;
        if (isLate) this.#onLateChange();
      } catch (error) {
        complain(`Could not list Codex's models: ${messageOf(error)}`);
        this.#expires = Date.now() + RETRY_MS;
      }
    };
    this.#waiting = Promise.race([read(), sleep(WAIT_MS, undefined, { ref: false }).then(() => (isLate = true))]);
  }
}

function infoOf(model: Model): ModelInfo {
  const efforts = model.supportedReasoningEfforts.map(({ reasoningEffort, description }) => ({
    id: reasoningEffort,
    name: reasoningEffort,
    description,
  }));
  return {
    provider: PROVIDER,
    id: model.model,
    name: model.displayName,
    description: model.description,
    inputModalities: model.inputModalities.filter((modality) => modality === 'text' || modality === 'image'),
    ...(efforts.length > 0 && {
      reasoning: { efforts, defaultEffort: efforts.find(({ id }) => id === model.defaultReasoningEffort)?.id },
    }),
  };
}
