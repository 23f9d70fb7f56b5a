"""The kinds of damage that a change can do. Each may be intended, so `accept` excuses it."""

from collections import Counter
from collections.abc import Sequence

from annogate.findings import Fault, rule
from annogate.wording import counted, listed, quoted

_IF_INTENDED = "If this is intended, run `annogate accept`."


@rule("error", acceptable=True)
def text_damaged(kind: str, places: int, substitutions: str) -> Fault:
    """A change garbles a file's text: it brings mojibake or U+FFFD, or replaces letters wholesale.

    The annotations may all still fit, so no score would notice. Letters count as replaced when
    five or more become `?` or letters of another script, or when the capitals all go.

    Bad:
        Björn at the base ref, and BjÃ¶rn now

    Good:
        Björn at both
    """
    return Fault(
        f"the text is damaged in {counted(places, 'place')}, by {kind}: {substitutions}",
        f"Restore the file, and save it in its own encoding. {_IF_INTENDED}",
        kind,
    )


@rule("error", acceptable=True)
def sentence_breaks_lost(before: int, after: int) -> Fault:
    """A change joins most of a file's sentences, as a tool that strips blank lines does.

    Bad:
        400 sentences at the base ref, and the same words in 1 now

    Good:
        400 sentences at both
    """
    return Fault(
        f"{counted(before, 'sentence')} were joined into {after:,}",
        f"Restore the blank line after each sentence. {_IF_INTENDED}",
        "",
    )


@rule("error", acceptable=True)
def content_repeated(sentences: Sequence[str], origin: str) -> Fault:
    """A change adds a whole file's content, or 20 sentences in a row, that the corpus already has.

    Bad:
        dev.conll, appended to itself

    Good:
        dev.conll, with sentences that are new
    """
    verb = "repeats" if len(sentences) == 1 else "repeat"
    return Fault(
        f"{counted(len(sentences), 'added sentence')} {verb} {origin}: {examples(sentences)}",
        f"Remove the copy, or exclude it. {_IF_INTENDED}",
        "",
    )


@rule("error", acceptable=True)
def content_lost(noun: str, total: int, lost: Sequence[str]) -> Fault:
    """A change removes over a quarter, and at least 20, of a file's sentences or a folder's
    documents.

    What moves to another file, or is edited, is not lost.

    Bad:
        1,000 sentences at the base ref, and the first 480 now

    Good:
        the other 520 moved to another file of the corpus
    """
    return Fault(
        f"{len(lost):,} of {counted(total, noun)} are gone from the corpus: {examples(lost)}",
        f"Restore them. {_IF_INTENDED}",
        noun,
    )


@rule("error", acceptable=True)
def label_vanished(label: str, layer: str, count: int, split: str, successor: str | None) -> Fault:
    """A change removes a label from the corpus, or from one of its `splits`.

    With fewer annotations than `min-support`, this is a warning.

    Bad:
        300 EVENT entities at the base ref, and none now

    Good:
        label-alias = { EVENT = "EVT" }, where they are now EVT
    """
    where = f"the {split} split" if split else "the corpus"
    hint = f"Restore its annotations. {_IF_INTENDED}"
    if successor:
        hint = f"If it was renamed, declare that: {alias_line(label, successor)}"
    message = f"{quoted(label)} is gone from the {layer} of {where}, which had {count:,}"
    return Fault(message, hint, f"{layer} {label} {split}")


@rule("error", acceptable=True)
def emptied_layer(layer: str, count: int, paths: Sequence[str]) -> Fault:
    """A change removes all of one layer from a file, and leaves its other layers.

    A corpus-wide score would hardly notice. It is found where the file had at least `min-support`
    annotations in the layer.

    Bad:
        The column NE-FINE of dev.tsv had 1,200 entities at the base ref, and is now all O

    Good:
        The column keeps its tags
    """
    others = f" and {counted(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""
    message = f"all {count:,} of the {layer} of this file{others} are gone"
    return Fault(message, f"Restore them. {_IF_INTENDED}", layer)


@rule("error", acceptable=True)
def labels_swapped(layer: str, swaps: Counter[tuple[str, str]], files: int) -> Fault:
    """A change makes labels take each other's places throughout a file, as a wrong label map does.

    Every label is still in use, and a corpus-wide score may hardly notice. It is found where at
    least `min-support` annotations changed so, in all such files together.

    Bad:
        Each PER of test.conll at the base ref is now LOC, and each LOC is PER

    Good:
        A few PER that are now LOC, and a few LOC that are now PER
    """
    shown = [
        f"{quoted(old)} became {quoted(new)} {counted(count, 'time')}"
        for (old, new), count in swaps.most_common()
    ]
    others = f" and {counted(files - 1, 'other file')}" if files > 1 else ""
    return Fault(
        f"labels changed places throughout the {layer} of this file{others}: {listed(shown, 4)}",
        f"Restore them, and check the list of labels that wrote them. {_IF_INTENDED}",
        layer,
    )


@rule("error", acceptable=True)
def labels_scrambled(layer: str, changed: int, total: int, files: int) -> Fault:
    """A change gives a file labels that have next to nothing to do with its old ones.

    A join on the wrong key does this, and so does filling a column with one value. It takes 20
    annotations that now have another of the file's labels, and may be missed in a file of 100 or
    fewer. Labels may be renamed, joined or refined, and a placeholder may be filled in.

    Bad:
        The label column of test.csv, in a random order

    Good:
        A fifth of its labels corrected
    """
    others = f", as in {counted(files - 1, 'other file')}" if files > 1 else ""
    return Fault(
        f"{changed:,} of the {total:,} {layer} of this file have changed, with little regard to "
        f"what they were{others}",
        f"Restore them, and check how they were joined to their texts. {_IF_INTENDED}",
        layer,
    )


@rule("warning", acceptable=True)
def label_new(label: str, layer: str, count: int, near: str | None) -> Fault:
    """A change brings a label that the base lacks, and that nothing declares.

    Where `types` is set and lacks it, it is an `unknown-type` error.

    Bad:
        PERR, once, where the base ref has only PER and LOC

    Good:
        types = ["PER", "LOC", "EVENT"], in the change that brings EVENT
    """
    hint = f"Did you mean {quoted(near)}? " if near else ""
    return Fault(
        f"{quoted(label)} is new among the {layer} ({counted(count, 'time')})",
        f"{hint}If it is meant, list it in the `types` setting.",
        label,
        label,
    )


@rule("error", acceptable=True)
def texts_slid(rows: int, example: str) -> Fault:
    """A change leaves a table's ids and labels, and moves its texts, as sorting one column does.

    With no ids, the labels must be in the same order as before, and 20 texts have another.

    Bad:
        1,Works well,praise at the base ref; 1,Broke at once,praise and 2,Works well,complaint now

    Good:
        whole rows in another order
    """
    return Fault(
        f"{counted(rows, 'text')} moved to another row's label, such as {quoted(example)}",
        f"Restore the table, and sort whole rows. {_IF_INTENDED}",
        "",
    )


@rule("error", acceptable=True)
def labels_slid(count: int, item: str) -> Fault:
    """A change leaves a file's tokens or rows, and moves their labels up or down, or sorts them.

    A spreadsheet does this when a cell is inserted, or one column is sorted. It takes 20 items
    with another label. Every column of classes is looked at, and the main column of tags.

    Bad:
        Ana B-PER, ran O, to O, Oslo B-LOC at the base ref; Ana O, ran B-PER, to O, Oslo O now

    Good:
        the labels beside their own tokens
    """
    return Fault(
        f"the labels have moved along their column, so that {counted(count, item)} have another",
        f"Restore the file, and move whole rows. {_IF_INTENDED}",
        "",
    )


@rule("error", acceptable=True)
def unread_change(cause: str) -> Fault:
    """A change touches a file that may hold annotations, and that annogate cannot read.

    Bad:
        train.zip, changed

    Good:
        train.conll, changed; or exclude = ["train.zip"]
    """
    return Fault(
        f"this file changed, and was not checked: {cause}",
        f"Keep it in a format that annogate reads, or exclude it. {_IF_INTENDED}",
        cause,
    )


@rule("error", acceptable=True)
def unreadable_base(base: str, cause: str) -> Fault:
    """A file cannot be read as it was at the base ref, so the change to it cannot be judged.

    Bad:
        train.conll is ciphertext at the base ref, and git-crypt is locked

    Good:
        the same, after `git-crypt unlock`
    """
    return Fault(
        f"this file cannot be compared with {base}, where {cause}",
        f"Set up the git filter that it was stored through. {_IF_INTENDED}",
        cause,
    )


def alias_line(label: str, successor: str) -> str:
    return f"label-alias = {{ {quoted(label, 200)} = {quoted(successor, 200)} }}"


def examples(texts: Sequence[str]) -> str:
    return listed([quoted(text, 40) for text in texts[:3]]) + (", …" if len(texts) > 3 else "")
