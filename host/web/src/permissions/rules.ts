import type { Rule, Tagged } from "../api/types";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

/** A question about such a rule comes while its command runs. */
export const isConnection = (rule?: Rule | null): rule is Tagged<Rule, "host" | "port"> =>
  rule?.type === "host" || rule?.type === "port";

export const describeRule = (rule: Rule) => spelledOut(inWords(rule));

function inWords(rule: Rule) {
  const { rules, accesses } = t();
  switch (rule.type) {
    case "host":
      return rules.host(rule.host);
    case "port":
      return rules.port(rule.port);
    case "read":
      return rules.read(rule.path);
    case "command":
      return rules.command(rule.prefix, accesses[rule.access]);
    case "call":
      return rules.call(rule.title);
  }
}
