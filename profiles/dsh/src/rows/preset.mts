// Loaded by the agent preset, so that what it registers reaches Codex sessions only.
export { apply, inject } from '../seams/preset.mjs';
