import { Button, IconUserOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives';
import { useState } from 'react';
import type { Login } from '../src/shared.mjs';
import { callHost } from './host.js';
import type { Translate } from './words.js';

export function SignIn({ login: { url, problem }, t }: { login: Extract<Login, { isNeeded: true }>; t: Translate }) {
  const [failure, setFailure] = useState<string>();
  const report = (error: Error) => setFailure(error.message);

  function begin(): void {
    setFailure(undefined);
    // A browser may block this window, so the link is shown too.
    callHost('signIn', {}).then((page) => window.open(page, '_blank', 'noopener,noreferrer'), report);
  }

  return (
    <div className="codex-dock codex-offer">
      <IconUserOutlineRegular size={14} />
      <p>
        {t(url ? 'login.waiting' : 'login.needed')}{' '}
        {url && (
          <a href={url} target="_blank" rel="noreferrer">
            {t('login.open')}
          </a>
        )}
        {!url && (problem ?? failure) && <span role="alert">{problem ?? failure}</span>}
      </p>
      <Button
        variant={url ? 'outline' : 'primary'}
        size="sm"
        onClick={url ? () => callHost('cancelSignIn', {}).catch(report) : begin}
      >
        {t(url ? 'login.cancel' : 'login.begin')}
      </Button>
    </div>
  );
}
