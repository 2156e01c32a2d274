import re

from sideroom import Ask, Verdict, before_tool, setting
from sideroom.tools import ToolUse

# Each rule is a program, then words that may follow it in any order. All are regular expressions.
RULES = {
    r"rm -[a-z]*[rR][a-zA-Z]*|--recursive": "deletes whole folders",
    r"find -delete": "deletes the files that it finds",
    r"git reset --hard": "discards uncommitted changes",
    r"git checkout --|\.|-f|--force": "discards uncommitted changes",
    r"git restore": "can discard uncommitted changes",
    r"git clean -[a-zA-Z]*f[a-zA-Z]*|--force": "deletes untracked files",
    r"git stash drop|clear": "deletes stashed changes",
    r"git branch -D": "deletes a branch that may be unmerged",
    r"git push -[a-z]*[fd][a-z]*|--force.*|--delete|--mirror|[+:].+": "rewrites a remote's history",
    r"npm|pnpm|yarn|cargo|uv publish": "publishes a package",
    r"terraform|tofu|pulumi apply|up|destroy": "changes infrastructure",
    r"kubectl|helm delete|uninstall": "changes infrastructure",
    r"sudo|doas": "runs as another user",
    r"dd of=.+": "overwrites a file or a device",
}

DOWNLOAD_INTO_SHELL = re.compile(r"\b(curl|wget)\b[^\n;]*\|\s*(sudo\s+)?(ba|da|z)?sh\b")


def simple_commands(line: str) -> list[list[str]]:
    """Quotes are dropped, not obeyed, so that the inside of `sh -c '...'` is seen too."""
    bare = re.sub(r"""\\\n|["'\\]""", "", line)
    return [command.split() for command in re.split(r"[;&|()`\n]", bare)]


def follows(rule: list[str], words: list[str]) -> bool:
    """The program may stand anywhere, as it does after `xargs`, `env` or `time`."""
    program, *wanted = rule
    for index, word in enumerate(words):
        if re.fullmatch(f"(.*/)?({program})", word):
            rest = words[index + 1 :]
            return all(any(re.fullmatch(each, word) for word in rest) for each in wanted)
    return False


@before_tool("bash")
def ask_first(use: ToolUse) -> Verdict:
    line = use.arguments["command"]
    rules = [(rule.split(), risk) for rule, risk in RULES.items()]
    for own in filter(str.strip, setting("also", list[str])):
        rules.append(([re.escape(word) for word in own.split()], f"runs `{own}`"))

    commands = simple_commands(line)
    risks = {risk for rule, risk in rules if any(follows(rule, words) for words in commands)}
    if DOWNLOAD_INTO_SHELL.search(line):
        risks.add("runs a script from the network")
    return Ask(f"it {' and '.join(sorted(risks))}") if risks else None
