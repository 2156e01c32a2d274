import type { Schemas } from "../api/types";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

export function Grants({ grants }: { grants: Schemas["Grant"][] }) {
  return (
    <ul class="grants">
      {grants.map(({ name, meaning }) => (
        <li key={name} title={name}>
          {spelledOut(t().grant(name) ?? meaning)}
        </li>
      ))}
      {grants.length === 0 && <li>{t().mayNothing}</li>}
    </ul>
  );
}
