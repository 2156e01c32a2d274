"""The engine: CPython, this SDK and the standard library as one component that runs any script."""
