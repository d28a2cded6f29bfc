// Answerers for `onApproval` that decide by themselves. They do nothing until an app puts them in a chain.
export { type ReviewerOptions, reviewer } from './reviewer.js';
export { type RulesOptions, rules } from './rules.js';
export type { TranscriptEntry } from './transcript.js';
