# These three give way to subclasses of their own classes, which keep each row's configuration.
- { id: agent-presets, name: '@deepseek-ai/dsh-agent-presets', disabled: true }
- { id: permission, name: '@deepseek-ai/dsh-permission-presets', disabled: true }
- { id: agent-default-model, name: '@deepseek-ai/dsh-agent-default-model', disabled: true }
- insert:
    - { id: codex-stock-rows, name: codex-host/dsh/stock-rows }
    - { id: codex, name: codex-host/dsh }
    - { id: codex-review, name: codex-host/dsh/review }
