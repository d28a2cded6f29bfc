// DSH ships no type declarations. These are the primitives that we use, as its page provides them.
declare module '@deepseek-ai/dsh-client-ui-primitives' {
  import type { ButtonHTMLAttributes, FC, ReactElement, ReactNode } from 'react';

  type Icon = FC<{ size?: number }>;
  export const IconChevronDownOutlineRegular: Icon;
  export const IconShieldOutlineRegular: Icon;
  export const IconUserOutlineRegular: Icon;
  export const IconUsersOutlineRegular: Icon;
  export const PermissionIconFullAccessRegular: Icon;
  export const PermissionIconReadOnlyRegular: Icon;
  export const PermissionIconWorkspaceWriteRegular: Icon;

  export type DotState = 'ongoing' | 'done' | 'warning' | 'error' | 'idle';
  export const StateDot: FC<{ state: DotState }>;
  export const Tag: FC<{ children: ReactNode }>;
  export const TextShimmer: FC<{ active: boolean; children: ReactNode }>;
  export const Toast: FC<{ text: string; holdMs?: number; onDone(): void }>;
  export const Button: FC<
    ButtonHTMLAttributes<HTMLButtonElement> & { variant: 'primary' | 'outline' | 'ghost'; size?: 'sm' }
  >;
  export const Tooltip: FC<{
    label: string;
    side: 'top' | 'right';
    portal: boolean;
    disabled?: boolean;
    maxWidth?: number;
    children: ReactElement;
  }>;
  export const Menu: FC<{
    open: boolean;
    anchor: ReactNode;
    items: (
      { id: string; label: ReactNode; icon: ReactNode; disabled: boolean } | { id: string; type: 'label'; text: string }
    )[];
    selectedId: string;
    side: 'top';
    portal: boolean;
    onSelect(id: string): void;
    onClose(): void;
  }>;
  export const RiskConfirmation: FC<
    Record<'title' | 'description' | 'acknowledgeLabel' | 'cancelLabel' | 'closeLabel' | 'confirmLabel', string> & {
      open: boolean;
      acknowledged: boolean;
      onAcknowledgedChange(acknowledged: boolean): void;
      onCancel(): void;
      onConfirm(): void;
    }
  >;
  export const DisclosureRow: FC<{
    icon: ReactNode;
    title: string;
    open: boolean;
    expandable: boolean;
    expandOnRowClick: boolean;
    onToggle(): void;
    children: ReactNode;
  }>;
  export const TerminalBlock: FC<{
    command: string;
    output: string;
    exitCode?: number | null;
    running: boolean;
    maxLines: number;
    labels: object;
    className: string;
  }>;
  export const DiffBlock: FC<{
    diffs: { path: string; oldText: string | null; newText: string }[];
    maxLines?: number;
    labels: object;
  }>;
}

declare module '*.css' {
  const text: string;
  export default text;
}
