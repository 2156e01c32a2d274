import { beforeTurnEnd, command, notices, Scope, Stored, setting, tools } from "sideroom";

/** @type {Stored<string>} */
const goal = new Stored(Scope.session(), "goal", "");

command("until", (line) => {
  if (!line)
    return goal.get() ? `Turns go on until \`${goal.get()}\` passes.` : "There is no goal.";
  goal.set(line === "off" ? "" : line);
  return line === "off" ? "Turns end as usual." : `Turns go on until \`${line}\` passes.`;
});

beforeTurnEnd((_answer, rounds) => {
  const line = goal.get();
  if (!line) return;
  const { text, isError } = tools.call("bash", { command: line });
  if (!isError) {
    goal.set("");
    notices.tellUser(`\`${line}\` passes.`);
  } else if (rounds >= Number(setting("rounds"))) {
    notices.tellUser(`\`${line}\` still fails after ${rounds} more rounds.`);
  } else {
    return `The work is not done until \`${line}\` passes. Fix what it reports:\n${text}`;
  }
});
