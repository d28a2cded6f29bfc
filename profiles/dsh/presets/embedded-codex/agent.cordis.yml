# Without this, DSH's notices about its own sandbox would reach Codex as the user's words.
- id: persona
  name: '@deepseek-ai/dsh-persona'
  config: { text: Codex brings its own instructions., complete: true, includeRuntimeContext: false }
- { id: codex-preset, name: codex-host/dsh/preset }
