import type { Checks } from './check.js';
import { contextChecks } from './checks/contexts.js';
import { debuggingChecks } from './checks/debugging.js';
import { dshApprovalChecks } from './checks/dsh-approvals.js';
import { dshInstallChecks } from './checks/dsh-install.js';
import { dshModelChecks } from './checks/dsh-models.js';
import { dshPageChecks } from './checks/dsh-page.js';
import { dshReviewChecks } from './checks/dsh-review.js';
import { dshSessionChecks } from './checks/dsh-sessions.js';
import { dshTurnChecks } from './checks/dsh-turns.js';
import { exampleChecks } from './checks/example.js';
import { isolationChecks } from './checks/isolation.js';
import { packagedChecks } from './checks/packaged.js';
import { packagerChecks } from './checks/packagers.js';
import { windowsSandboxChecks } from './checks/windows-sandbox.js';
import { windowChecks } from './checks/windows.js';
import { workbenchChecks } from './checks/workbench.js';

/** These share one display, where a new window could take the focus from another. So they run one at a time. */
export const WITH_DISPLAY: Checks = {
  ...workbenchChecks,
  ...windowChecks,
  ...debuggingChecks,
  ...exampleChecks,
  ...contextChecks,
  ...isolationChecks,
  ...packagedChecks,
  ...packagerChecks,
  ...windowsSandboxChecks,
  ...dshPageChecks,
};

/** These open no window, and run beside the others. */
export const WITHOUT_DISPLAY: Checks = {
  ...dshInstallChecks,
  ...dshSessionChecks,
  ...dshModelChecks,
  ...dshTurnChecks,
  ...dshApprovalChecks,
  ...dshReviewChecks,
};

export function checksNamed(checks: Checks, words: string): Checks {
  return Object.fromEntries(Object.entries(checks).filter(([name]) => name.includes(words)));
}
