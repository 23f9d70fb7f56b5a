"""conlleval: the Perl script's command line, and the `evaluate` function of its Python port."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

import numpy as np
from msgspec import Struct, structs

from annogate.compat.running import Run, add_verbose, new_parser
from annogate.errors import CannotJudge
from annogate.formats.conll.decoding import Numbers, Vocabulary, find_chunks
from annogate.formats.conll.layout import SPACES, sample_rows
from annogate.formats.conll.reader import read_column_pair
from annogate.formats.conll.tags import INVALID, OUTSIDE, UNTYPED, Tag, parse_tag
from annogate.formats.reading import Reading, Side, with_plain_line_ends
from annogate.layers.compare import compare
from annogate.layers.spans import CORRECT_ITEMS, ITEMS
from annogate.matching.pairs import Terms
from annogate.model import ENTITIES, Document
from annogate.scores.tally import TallyKeeper
from annogate.settings import Settings
from annogate.sources.memory import Memory
from annogate.wording import quoted, visible

_Figures = tuple[float, float, float]

_INPUT = "<stdin>"
_PERL_PATTERNS = {r"\t": "\t", r"\s": SPACES, r"\s+": SPACES, r"\|": "|"}
"""To the Perl script, the delimiter is a regular expression."""


class _Counts(Struct):
    """Chunks by type, and tokens."""

    gold: Counter[str]
    predicted: Counter[str]
    correct: Counter[str]
    tokens: int
    correct_tokens: int
    percentages: Callable[[int, int, int], _Figures]
    """`_as_perl` or `_as_port`."""

    def figures(self, label: str | None = None) -> _Figures:
        """In percent, for one type or for all."""
        correct, predicted, gold = (
            each.total() if label is None else each[label]
            for each in (self.correct, self.predicted, self.gold)
        )
        return self.percentages(correct, predicted, gold)

    def rows(self) -> Iterator[tuple[str, int, _Figures]]:
        names = {label: "" if label == UNTYPED else label for label in self.gold | self.predicted}
        for label in sorted(names, key=names.__getitem__):
            yield visible(names[label]), self.predicted[label], self.figures(label)


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    delimiter = _PERL_PATTERNS.get(options.delimiter, options.delimiter)
    # The original repairs bad transitions in silence, so here they never fail the run.
    settings = Settings(delimiter=delimiter, rules={"bad-transition": "warning"})
    source = Memory({_INPUT: sys.stdin.buffer.read()})
    gold = Reading(Side(source, settings), _INPUT)
    output = Reading(Side(source, settings, is_output=True), _INPUT, gold)
    if (text := output.text()) is not None:
        counts = _count(_read(output, with_plain_line_ends(text), options), output)
        print(_latex(counts) if options.latex else _summary(counts))
    run = Run(options.verbose)
    run.report(gold.side.log.findings + output.side.log.findings)
    return run.exit_code


def _parser() -> argparse.ArgumentParser:
    about = "Score standard input, whose last two columns are gold and predicted tags."
    parser = new_parser("conlleval", about)
    parser.add_argument("-l", "--latex", action="store_true", help="print rows of a LaTeX table")
    parser.add_argument("-r", "--raw", action="store_true", help="each tag is a one-token chunk")
    parser.add_argument("-d", "--delimiter", default=SPACES, help="what separates the columns")
    parser.add_argument("-o", "--oTag", default="O", help="the tag for tokens outside any chunk")
    add_verbose(parser)
    return parser


def _read(
    output: Reading, text: str, options: argparse.Namespace
) -> Iterator[tuple[Document, Document]]:
    sample = sample_rows(text, output.settings)
    if sample.width < 2:
        raise CannotJudge(
            "standard input has no rows that end in a gold and a predicted tag. "
            "Redirect a file into the command, and give -d if spaces do not separate its columns."
        )
    layout = sample.layout(0, (sample.width - 2, sample.width - 1))
    layout = structs.replace(layout, header_line=0, has_markup=False)
    return read_column_pair(output, text, layout, partial(_parse, options.oTag, options.raw))


def _parse(outside: str, raw: bool, written: str) -> Tag:
    written = written.strip()
    if written in (outside, "O"):
        return OUTSIDE
    return Tag("B", written) if raw else parse_tag(written)


def _count(pairs: Iterable[tuple[Document, Document]], output: Reading) -> _Counts:
    keeper, terms = TallyKeeper(), Terms(Settings(), output.side.log)
    for gold, predicted in pairs:
        keeper.record(compare(gold, predicted, terms))
    tally = keeper.finish()
    layer = tally.layers[ENTITIES]
    correct = Counter(layer.gold) - Counter(layer.missed)
    found = correct + Counter(layer.spurious)
    return _Counts(
        Counter(layer.gold), found, correct, tally.sums[ITEMS], tally.sums[CORRECT_ITEMS], _as_perl
    )


def _figures(correct: int, predicted: int, gold: int) -> _Figures:
    precision = correct / predicted if predicted else 0.0
    recall = correct / gold if gold else 0.0
    return precision, recall, 2 * precision * recall / (precision + recall) if correct else 0.0


# The two originals multiply by 100 at different points, which decides how 65.625 is rounded.
def _as_perl(correct: int, predicted: int, gold: int) -> _Figures:
    return _figures(100 * correct, predicted, gold)


def _as_port(correct: int, predicted: int, gold: int) -> _Figures:
    precision, recall, f1 = _figures(correct, predicted, gold)
    return 100 * precision, 100 * recall, 100 * f1


def _summary(counts: _Counts, extra_line: str = "") -> str:
    form = "precision: {:6.2f}%; recall: {:6.2f}%; FB1: {:6.2f}"
    lines = [
        f"processed {counts.tokens} tokens with {counts.gold.total()} phrases; "
        f"found: {counts.predicted.total()} phrases; correct: {counts.correct.total()}.",
        f"{extra_line}{_accuracy(counts.correct_tokens, counts.tokens)}"
        + form.format(*counts.figures()),
        *(f"{name:>17}: {form.format(*row)}  {found}" for name, found, row in counts.rows()),
    ]
    return "\n".join(lines)


def _accuracy(correct: int, tokens: int) -> str:
    return f"accuracy: {100 * correct / tokens if tokens else 0:6.2f}%; "


def _latex(counts: _Counts) -> str:
    form = r"{:<7} &  {:6.2f}\% & {:6.2f}\% & {:6.2f} \\"
    heading = r"        & Precision &  Recall  & F$_{\beta=1} \\\hline"
    body = "".join("\n" + form.format(name, *row) for name, _, row in counts.rows())
    return f"{heading}{body}\\hline\n{form.format('Overall', *counts.figures())}\\hline"


def evaluate(true_seqs: Iterable[str], pred_seqs: Iterable[str], verbose: bool = True) -> _Figures:
    """Precision, recall and F1 in percent, for two flat lists of tags in any scheme.

    Raises ValueError for lists of different lengths, or for something that is not a tag.
    """
    tags = [*true_seqs]
    size = len(tags)
    tags += pred_seqs
    if len(tags) != 2 * size:
        raise ValueError(f"there are {size} true tags but {len(tags) - size} predicted ones")
    vocabulary = _vocabulary(frozenset(tags))
    tables = vocabulary.tables()
    codes = np.fromiter(map(vocabulary.__getitem__, tags), np.intp, 2 * size)
    first, last = find_chunks(codes, tables, size)

    # Training loops call this, so a chunk stays a number, made of its length and its type.
    chunks = np.zeros(2 * size, np.intp)
    chunks[first] = (last - first + 1) * len(vocabulary) + tables.types.take(codes.take(first))
    gold, predicted = chunks[:size], chunks[size:]
    correct = gold * (gold == predicted)
    if verbose:
        _print_summary(vocabulary, codes[:size], codes[size:], gold, predicted, correct)
    in_gold = int(np.count_nonzero(gold))
    return _as_port(int(np.count_nonzero(correct)), len(first) - in_gold, in_gold)


@lru_cache(maxsize=1024)
def _vocabulary(spellings: frozenset[str]) -> Vocabulary:
    vocabulary = Vocabulary(parse_tag)
    for written in spellings:
        if not isinstance(written, str) or vocabulary.tag(written).letter == INVALID:
            raise ValueError(f"{quoted(str(written))} is not a tag such as O or B-PER")
    return vocabulary


def _print_summary(
    vocabulary: Vocabulary,
    gold_codes: Numbers,
    predicted_codes: Numbers,
    gold: Numbers,
    predicted: Numbers,
    correct: Numbers,
) -> None:
    labels = vocabulary.tables().labels
    agree, inside = gold_codes == predicted_codes, gold_codes != vocabulary["O"]
    counts = _Counts(
        Counter(labels[gold_codes[gold > 0]]),
        Counter(labels[predicted_codes[predicted > 0]]),
        Counter(labels[gold_codes[correct > 0]]),
        len(agree),
        int(agree.sum()),
        _as_port,
    )
    print(_summary(counts, _accuracy(int(agree[inside].sum()), int(inside.sum())) + "(non-O)\n"))
