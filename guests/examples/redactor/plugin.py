import re

from sideroom import Amendment, Ask, Verdict, after_tool, before_tool, setting
from sideroom.tools import Output, ToolUse

MARK = "[REDACTED]"

KNOWN = [
    re.compile(pattern)
    for pattern in (
        # A private key, also when the output is cut off inside it.
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\Z)",
        r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
        r"\b(?:gh[opsur]_|github_pat_|glpat-|npm_|pypi-|hf_)[\w-]{20,}",  # Forges and registries
        r"\b(?:sk-|[rs]k_live_|xox[abprs]-|AIza)[\w-]{20,}",  # Models, Stripe, Slack, Google
        r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]+\.[\w-]+",  # A JSON Web Token
        r"://[^\s/:@]*:(?P<secret>[^\s/@]+)@",  # The password in a URL
        r"(?i)\bauthorization: *(?:bearer|basic) +(?P<secret>[\w.~+/=-]{8,})",
        # As in a .env file. Capitals and no spaces, so that source code is left alone.
        r"(?:SECRET|TOKEN|PASSWORD|_KEY)=(?P<secret>\"[^\"$\n]{8,}\"|'[^'\n]{8,}'|[^\s$'\"]{8,})",
    )
]


def blank(found: re.Match[str]) -> str:
    start, end = found.span("secret" if found.groupdict().get("secret") else 0)
    if start == end:
        return ""
    return found.string[found.start() : start] + MARK + found.string[end : found.end()]


@after_tool("*")
def redact(_: ToolUse, output: Output) -> Amendment | None:
    own = [re.compile(pattern) for pattern in setting("patterns", list[str])]
    text = output.text
    for pattern in KNOWN + own:
        text = pattern.sub(blank, text)
    if text == output.text:
        return None
    advice = f"{MARK} stands for a secret. Do not try to read it, or write the mark in its place."
    return Amendment(Output(text, output.is_error), context=advice)


@before_tool("write", "edit")
def protect_secrets(use: ToolUse) -> Verdict:
    """A model that writes back what it has read would replace the secret with the mark."""
    if MARK in use.arguments.get("content", use.arguments.get("new_text", "")):
        return Ask(f"it writes {MARK}, perhaps over a real secret")
    return None
