import pkgutil
from importlib import resources


def colours() -> list[str]:
    return (resources.files(__name__) / "data" / "colours.txt").read_text().split()


def languages() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]
