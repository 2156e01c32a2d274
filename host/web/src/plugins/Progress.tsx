import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../words";

/** Says what is going on, and for how long: a large plugin takes many seconds to compile. */
export function Progress({ text }: { text: string }) {
  const line = useRef<HTMLParagraphElement>(null);
  const [seconds, setSeconds] = useState(0);
  useEffect(() => {
    line.current?.scrollIntoView({ block: "nearest" });
    const clock = setInterval(() => setSeconds((before) => before + 1), 1000);
    return () => clearInterval(clock);
  }, []);
  return (
    <p ref={line} class="build working" role="status">
      {text}
      {/* A screen reader would read out each tick. */}
      {seconds > 0 && <span aria-hidden="true"> {t().takingFor(seconds)}</span>}
    </p>
  );
}
