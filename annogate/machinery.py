"""How a run is carried out."""

from collections.abc import Callable

from msgspec import Struct


class Machinery(Struct, frozen=True):
    """None of this can change the results."""

    jobs: int | None = None
    """The number of processes. None uses every core when that pays."""
    may_spawn: bool = False
    """This is the command line: it has no threads, and its main module is safe to import again."""
    cache: bool = True
    progress: Callable[[int, int], None] | None = None
    """Told how many jobs are done, and of how many."""
    warnings_shown: int | None = None
    """The most warnings of one rule that anyone will see. The rest need no excerpt."""
