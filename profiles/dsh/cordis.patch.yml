- insert:
    - { id: codex, name: codex-host/dsh }
    - { id: codex-review, name: codex-host/dsh/review }
    # DSH serves the browser side of a package that a row names bare. A DSH without this service is too old for ours.
    - { id: codex-page, name: codex-host, disabled: !!js "!ctx.get('profileContext')" }
