// A scripted model and account service that the real Codex accepts, for testing an app without an account or a network.
export { type AccountService, startAccountService } from './account-service.js';
export { type CodexConfigOptions, writeCodexConfig } from './config.js';
export { type ModelRequest, type ModelStub, type ModelStubOptions, type Reply, startModelStub } from './model-stub.js';
export { type Profile, type ProfileOptions, createProfile } from './profile.js';
export { type RecordedMessage, type RecordingEntry, readRecording } from './recording.js';
export { type ReplayOptions, replay } from './replay.js';
export type { Drive, DriveContext } from './drive.js';
export * from './steps.js';
