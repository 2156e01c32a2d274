import { useEffect, useState } from "preact/hooks";

/** For results that follow typing: the answer to the newest `ask`, or until then an earlier one. */
export function useLookup<Answer>(ask: () => Promise<Answer>, delayMs: number) {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let isCurrent = true;
    const timer = setTimeout(async () => {
      const found = await ask();
      if (isCurrent) setAnswer(found);
    }, delayMs);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [ask, delayMs]);
  return answer;
}
