"""Finding the damage that a change did to texts, files and folders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from annogate.changes import faults
from annogate.changes.edits import FileEdit
from annogate.changes.moves import Edited, Moves
from annogate.changes.substitutions import commonest, substitutions_in, wholesale_damage
from annogate.findings import Fault
from annogate.paths import folder_of
from annogate.rules.damage import damaged_characters

MANY = 20
"""So many sentences or documents are no ordinary edit."""
_FEWEST_JOINED = 3
_KEPT_SHARE = 0.9
_LONGEST_SENTENCES = 3_000
"""Characters, on average. Beyond that, a file's few blank lines part no sentences."""
_LONG_SENTENCE = 40
"""In characters."""

Holders = Mapping[tuple[str, str], Sequence[tuple[str, int]]]
"""By format and sentence: for each copy that the corpus has today, the path of its file and the
number of sentences in that."""
_LookUp = Callable[[set[tuple[str, str]]], Holders]
_Found = Iterator[tuple[str, Fault]]


def find_damage(
    edits: Sequence[FileEdit], moves: Moves, look_up: _LookUp
) -> list[tuple[str, Fault]]:
    """Each fault with its path. `look_up` reads the whole corpus, and is asked only if need be."""
    olds = {edit.file.path: edit for edit in edits if edit.is_old}
    news = {edit.file.path: edit for edit in edits if not edit.is_old}
    found = [*_garbled(olds, news, moves), *_joined(olds, news), *_slid(olds, news)]
    # What was garbled or joined is not lost as well.
    explained = {news[path].partner for path, _ in found}
    rest = {path: edit for path, edit in olds.items() if path not in explained}
    return [*found, *_lost(rest, moves, look_up), *_repeated(news, olds, moves, look_up)]


def lost_documents(
    edits: Sequence[FileEdit], moves: Moves, files_by_folder: Mapping[str, int]
) -> _Found:
    """`files_by_folder` counts the base's files."""
    gone: defaultdict[str, list[str]] = defaultdict(list)
    for edit in edits:
        path = edit.file.path
        if edit.is_old and edit.documents and len(moves.gone.get(path, ())) == edit.sentences > 0:
            gone[folder_of(path)].append(path)
    for folder, paths in gone.items():
        if _is_much(len(paths), files_by_folder.get(folder, 0)):
            yield folder, faults.content_lost("document", files_by_folder[folder], paths)


def _garbled(olds: dict[str, FileEdit], news: dict[str, FileEdit], moves: Moves) -> _Found:
    edited: defaultdict[str, list[Edited]] = defaultdict(list)
    for each in moves.edited:
        edited[each.path].append(each)
    for path, new in news.items():
        old = olds.get(new.partner or "")
        own = edited.get(path, [])
        before = [each.old for each in own] + (moves.gone.get(old.file.path, []) if old else [])
        after = [each.new for each in own] + [text for _, text in moves.added.get(path, ())]
        brought = damaged_characters("\n".join(after)) - damaged_characters("\n".join(before))
        substitutions = substitutions_in(own)
        # In a new file, a stray damaged character is a matter for lint.
        if brought >= (1 if old else MANY):
            odd = Counter({p: n for p, n in substitutions.items() if not p[1].isascii()})
            shown = commonest(odd) or faults.examples([t for t in after if damaged_characters(t)])
            yield path, faults.text_damaged("mojibake or U+FFFD", brought, shown)
        elif brought == 0 and own and (damage := wholesale_damage(own, substitutions)):
            yield path, faults.text_damaged(damage[0], damage[1].total(), commonest(damage[1]))


def _joined(olds: dict[str, FileEdit], news: dict[str, FileEdit]) -> _Found:
    for path, new in news.items():
        old = olds.get(new.partner or "")
        if (
            old
            and old.is_segmented
            and old.file.format == new.file.format
            and old.sentences >= _FEWEST_JOINED
            and old.characters <= _LONGEST_SENTENCES * old.sentences
            and 2 * new.sentences < old.sentences
            and new.characters >= _KEPT_SHARE * old.characters
        ):
            yield path, faults.sentence_breaks_lost(old.sentences, new.sentences)


def _slid(olds: dict[str, FileEdit], news: dict[str, FileEdit]) -> _Found:
    for path, new in news.items():
        old = olds.get(new.partner or "")
        if old is None or not (old.rows and new.rows):
            continue
        labels = {(text, label) for text, label in old.rows.values()}
        texts = {text for text, _ in labels}
        # Rows that were only numbered again keep each text under its own label.
        slid = [
            text
            for key, (text, label) in new.rows.items()
            if key in old.rows
            and old.rows[key][1] == label
            and text in texts
            and (text, label) not in labels
        ]
        if len(slid) > 1:
            yield path, faults.texts_slid(len(slid), slid[0])


def _lost(olds: dict[str, FileEdit], moves: Moves, look_up: _LookUp) -> _Found:
    for path, old in olds.items():
        # One document of many may be deleted, however long it is.
        is_watched = old.is_list or old.partner is not None
        if is_watched and _is_much(len(moves.gone.get(path, ())), old.sentences):
            lost = moves.lost(path)
            # Removing a copy loses nothing.
            kept = look_up({(old.file.format, text) for text in lost}) if old.has_texts else {}
            lost = [text for text in lost if (old.file.format, text) not in kept]
            if _is_much(len(lost), old.sentences):
                yield old.partner or path, faults.content_lost("sentence", old.sentences, lost)


def _repeated(
    news: dict[str, FileEdit],
    olds: dict[str, FileEdit],
    moves: Moves,
    look_up: _LookUp,
) -> _Found:
    def least(edit: FileEdit) -> int:
        """How long a run of copies must be: a whole file's content is enough."""
        old = olds.get(edit.partner or "")
        return max(2, min(MANY, (old or edit).sentences))

    def is_one_long_sentence(edit: FileEdit) -> bool:
        """Two people may well write the same short one."""
        return edit.sentences == 1 and not edit.partner and edit.characters >= _LONG_SENTENCE

    suspects = {
        path: own
        for path, own in moves.added.items()
        if len(own) > 1 or is_one_long_sentence(news[path])
    }
    if not suspects:
        return
    added = Counter(
        (news[p].file.format, text) for p, own in moves.added.items() for _, text in own
    )
    holders = look_up(
        {(news[p].file.format, text) for p, own in suspects.items() for _, text in own}
    )

    def is_copy(path: str, key: tuple[str, str]) -> bool:
        own = holders.get(key, ())
        if not news[path].has_texts and sum(holder == path for holder, _ in own) < 2:
            return False
        return len(own) > added[key]

    for path, own in suspects.items():
        keys = [(news[path].file.format, text) for _, text in own]
        copies = [item for item, key in zip(own, keys, strict=True) if is_copy(path, key)]
        runs = groupby(enumerate(copies), lambda item: item[1][0] - item[0])
        longest = max(([text for _, (_, text) in run] for _, run in runs), key=len, default=[])
        if not longest:
            continue
        others = [each for each in holders[keys[0][0], longest[0]] if each[0] != path]
        origin, size = others[0] if others else ("this file's own", MANY)
        needed = 1 if len(own) == 1 == size else min(least(news[path]), max(2, size))
        if len(own) >= needed and len(set(longest)) >= needed * _KEPT_SHARE:
            yield path, faults.content_repeated([text for _, text in copies], origin)


def _is_much(lost: int, total: int) -> bool:
    return lost >= MANY and 4 * lost > total
