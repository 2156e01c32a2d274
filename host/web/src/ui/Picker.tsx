import { ChevronDown } from "lucide-preact";

interface Props<Value extends string> {
  label: string;
  value: Value;
  options: Record<Value, string>;
  onPick: (value: Value) => void;
  class?: string;
}

/** Shows `value`, even one that is not among the options, until its owner changes it. */
export function Picker<Value extends string>(props: Props<Value>) {
  const { label, value, options, onPick } = props;
  const all: Record<string, string> = value in options ? options : { [value]: value, ...options };
  return (
    <span class={`picker ${props.class ?? ""}`}>
      <span aria-hidden="true">{all[value]}</span>
      <ChevronDown />
      <select
        aria-label={label}
        title={label}
        value={value}
        onChange={({ currentTarget: select }) => {
          const picked = select.value as Value;
          select.value = value;
          onPick(picked);
        }}
      >
        {Object.entries(all).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </span>
  );
}
