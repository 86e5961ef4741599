import type { JSX } from "preact";
import { visible } from "../src/kernel/text";

export function Icon({ name, spin }: { name: string; spin?: boolean }): JSX.Element {
  return (
    <i
      class={`codicon codicon-${name}${spin ? " codicon-modifier-spin" : ""}`}
      aria-hidden="true"
    />
  );
}

/** What a user or an agent wrote. Preact keeps it from being markup; this shows what would be invisible. */
export function Text({ value }: { value: string }): JSX.Element {
  return <span class="text">{visible(value)}</span>;
}

interface ButtonProps {
  label: string;
  icon?: string;
  primary?: boolean;
  onClick(): void;
}

export function Button({ label, icon, primary, onClick }: ButtonProps): JSX.Element {
  return (
    <button type="button" class={primary ? "button primary" : "button"} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {label}
    </button>
  );
}

export function IconButton({
  icon,
  title,
  onClick,
}: {
  icon: string;
  title: string;
  onClick(): void;
}): JSX.Element {
  return (
    <button type="button" class="icon-button" title={title} aria-label={title} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
