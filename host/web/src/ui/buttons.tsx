import { Check, Copy, type LucideIcon } from "lucide-preact";
import type { ComponentProps } from "preact";
import { useState } from "preact/hooks";
import { report } from "../state/notes";
import { t } from "../words";

const COPIED_MS = 1500;

type ButtonProps = ComponentProps<"button"> & { icon: LucideIcon; label: string; class?: string };

export function IconButton({ icon: Icon, label, class: kind = "", ...rest }: ButtonProps) {
  return (
    <button type="button" class={`icon-button ${kind}`} aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export function CopyButton({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return (
    <IconButton
      icon={isCopied ? Check : Copy}
      label={isCopied ? t().copied : t().copy}
      onClick={() => copy().catch(report)}
    />
  );
}
