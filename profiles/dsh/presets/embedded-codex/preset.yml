name: Codex
description: Runs this session on OpenAI Codex, with its own tools and sandbox.
