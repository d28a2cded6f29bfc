// A scripted model that the real Codex accepts, for testing an app without an account or a network.
export { type CodexConfigOptions, writeCodexConfig } from './config.js';
export { type ModelRequest, type ModelStub, type Reply, startModelStub } from './model-stub.js';
export * from './steps.js';
