"""The CPU time of `annogate merge`, as a multiple of a lint of the merged files.

python -m benchmarks.merge_speed [CASE]...
"""

import csv
import io
import json
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from annogate.formats.records.writing import records_of
from annogate.formats.registry import format_named
from annogate.formats.writing import writer_of
from annogate.model import Document, Entity
from annogate.text.carrying import bare

_SENTENCES, _REPEATS = 25, 5
_ENVIRONMENT = os.environ | {
    f"GIT_{role}_{key}": "benchmark"
    for role in ("AUTHOR", "COMMITTER")
    for key in ("NAME", "EMAIL")
}

_Files = Iterable[tuple[str, str]]
_Write = Callable[[list[Document]], _Files]


def _document(number: int, more: int | None) -> Document:
    """Each sentence has two entities. The first has one more, on the word that `more` gives."""
    rng = random.Random(number)
    text, entities = "", []
    for sentence in range(_SENTENCES):
        for position in range(12):
            word = "".join(rng.choices("abcdefghij", k=rng.randint(2, 8)))
            if position in (1, 9) or (sentence, position) == (0, more):
                entities.append(Entity(len(text), len(text) + len(word), "PER"))
            text += word + (".\n" if position == 11 else " ")
    document = bare(text, sorted(entities, key=lambda each: text.count(" ", 0, each.start) == more))
    document.name = f"d{number}"
    return document


def _written(name: str, documents: list[Document]) -> _Files:
    writer = writer_of(format_named(name))
    assert writer
    return writer.files(documents, "all")


def _tokens(documents: list[Document]) -> _Files:
    for each in documents:
        each.segmented = True
    return _written("conll", documents)


def _json_list(documents: list[Document]) -> _Files:
    records = [record for each in documents for record in records_of(each)]
    yield "all.json", json.dumps(records, indent=1)


def _lines(documents: list[Document]) -> Iterator[tuple[str, list[str], list[int]]]:
    """Each sentence's id and words, and the numbers of those that are entities."""
    for document in documents:
        text, starts = document.text or "", [each.start for each in document.entities]
        marked = [text.count(" ", 0, start) for start in starts]
        for number, line in enumerate(text.splitlines()):
            own = [each for each in marked if each < 11] if number == 0 else []
            yield f"{document.name}-{number}", line.split(), own


def _treebank(documents: list[Document]) -> _Files:
    rows = []
    for name, words, marked in _lines(documents):
        rows.append(f"# sent_id = {name}\n")
        for n, word in enumerate(words):
            upos, relation = "PROPN" if n in marked else "X", "dep" if n else "root"
            rows.append(f"{n + 1}\t{word}\t{word}\t{upos}\t_\t_\t{min(n, 1)}\t{relation}\t_\t_\n")
        rows.append("\n")
    yield "all.conllu", "".join(rows)


def _table(documents: list[Document]) -> _Files:
    rows = [(name, " ".join(x), 4 in marked, 5 in marked) for name, x, marked in _lines(documents)]
    written = io.StringIO()
    csv.writer(written, lineterminator="\n").writerows([("id", "text", "topic", "label"), *rows])
    yield "all.csv", written.getvalue()


# Each with how it is written, its number of documents, and how many both sides edit.
_CASES: dict[str, tuple[_Write, int, int]] = {
    "brat": (partial(_written, "brat"), 1, 1),
    "brat files": (partial(_written, "brat"), 1_000, 1_000),
    "JSON Lines": (partial(_written, "spans"), 1_000, 20),
    "JSON list": (_json_list, 1_000, 20),
    "CoNLL": (_tokens, 1_000, 20),
    "CoNLL-U": (_treebank, 300, 20),
    "CSV": (_table, 1_000, 20),
}


def _git(folder: str, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=folder, env=_ENVIRONMENT, capture_output=True)


def _commit(folder: str, files: _Files) -> None:
    for path, text in files:
        Path(folder, path).write_text(text, encoding="utf-8")
    _git(folder, "add", "-A")
    _git(folder, "commit", "-m", "annotate")


def _seconds(folder: str, *arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "annogate", *arguments]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(write: _Write, size: int, edited: int) -> tuple[float, float]:
    """The least times of a merge and of a lint. Both sides add an entity to `edited` documents."""
    with tempfile.TemporaryDirectory() as parent:
        origin, folder = os.path.join(parent, "origin"), os.path.join(parent, "clone")
        _git(parent, "init", "-b", "base", origin)
        for branch, more in (("base", None), ("theirs", 4), ("ours", 5)):
            _git(origin, "switch", "-c", branch, "base")
            _commit(
                origin, write([_document(n, more if n < edited else None) for n in range(size)])
            )
        _git(origin, "gc")
        times = []
        for _ in range(_REPEATS):
            # A new clone each time, or git would have the merged files stored already.
            _git(parent, "clone", origin, folder)
            _git(folder, "merge", "origin/theirs")
            times.append((_seconds(folder, "merge"), _seconds(folder, "lint", ".", "--no-cache")))
            shutil.rmtree(folder)
    return min(each[0] for each in times), min(each[1] for each in times)


def main() -> None:
    for name in sys.argv[1:] or _CASES:
        write, size, edited = _CASES[name]
        merge, lint = measure(write, size, edited)
        print(
            f"{name}, {size:,} documents, {edited:,} edited by both: merge {merge:.2f} s, "
            f"lint {lint:.2f} s, ratio {merge / lint:.1f}"
        )


if __name__ == "__main__":
    main()
