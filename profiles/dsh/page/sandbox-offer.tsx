import { Button, IconShieldOutlineRegular } from '@deepseek-ai/dsh-client-ui-primitives';
import { useState } from 'react';
import type { Sandbox } from '../src/shared.mjs';
import { callHost } from './host.js';
import type { Translate } from './words.js';

export function SandboxOffer({ sandbox: { isUnderWay, problem }, t }: { sandbox: Sandbox; t: Translate }) {
  const [failure, setFailure] = useState<string>();

  function begin(isUnelevated: boolean): void {
    setFailure(undefined);
    callHost('setUpSandbox', { isUnelevated }).catch((error: Error) => setFailure(error.message));
  }

  return (
    <div className="codex-dock codex-offer">
      <IconShieldOutlineRegular size={14} />
      <p>
        {t(isUnderWay ? 'sandbox.waiting' : 'sandbox.needed')}{' '}
        {(problem ?? failure) && <span role="alert">{problem ?? failure}</span>}
      </p>
      {problem && (
        <Button variant="outline" size="sm" title={t('sandbox.weaker')} onClick={() => begin(true)}>
          {t('sandbox.unelevated')}
        </Button>
      )}
      <Button variant="primary" size="sm" disabled={isUnderWay} onClick={() => begin(false)}>
        {t('sandbox.begin')}
      </Button>
    </div>
  );
}
