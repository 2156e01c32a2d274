from sideroom import Scope, Stored, command, remote, tool

GREETING = "Hello"

# An instance can be dropped between any two calls, so what must last goes in storage.
count = Stored(Scope.everywhere(), "count", int, 0)


@tool("hello_greet")
def greet(name: str) -> str:
    """Greet someone by name.

    Args:
        name: Whom to greet.
    """
    return f"{GREETING}, {name}!"


@command("hello")
def greet_user(arguments: str) -> str:
    return greet(arguments or "world")


@remote("hello/hello")
def hello() -> dict[str, object]:
    return {"greeting": GREETING, "count": count.update(lambda count: count + 1)}
