WORD = "naïve"


def fail() -> None:
    raise ValueError("on purpose")
