import { t } from "../words";

/** For a session in which nothing has been said. */
export function Tips() {
  return (
    <dl class="tips">
      {Object.entries(t().tips).map(([keys, effect]) => (
        <div key={keys}>
          <dt>
            <kbd>{keys}</kbd>
          </dt>
          <dd>{effect}</dd>
        </div>
      ))}
    </dl>
  );
}
