"""Finding the damage that a change did to texts, files and folders."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from annogate.changes import faults
from annogate.changes.edits import FileEdit, Row
from annogate.changes.moves import Edited, Moves
from annogate.changes.substitutions import commonest, substitutions_in, wholesale_damage
from annogate.findings import Fault
from annogate.model import ENTITIES
from annogate.paths import folder_of
from annogate.rules.damage import damaged_characters

_MANY = 20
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
    edits: Sequence[FileEdit], moves: Moves, look_up: _LookUp, layers: Sequence[str] | None
) -> list[tuple[str, Fault]]:
    """Each fault with its path. `look_up` reads the whole corpus, and is asked only if need be.

    `layers` is the setting: those that are scored, or none for all.
    """
    olds = {edit.file.path: edit for edit in edits if edit.is_old}
    news = {edit.file.path: edit for edit in edits if not edit.is_old}
    found = [*_garbled(olds, news, moves), *_joined(olds, news), *_slid(olds, news, layers)]
    # What was garbled or joined is not lost as well.
    explained = {news[path].partner for path, _ in found}
    rest = {path: edit for path, edit in olds.items() if path not in explained}
    return [*found, *_lost(rest, moves, look_up), *_repeated(olds, news, moves, look_up)]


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


def rewritten_files(edits: Sequence[FileEdit], moves: Moves) -> set[str]:
    """The paths of the files that are still there, without most of their sentences."""
    return {
        old.partner
        for old in edits
        if old.is_old and old.partner and 2 * len(moves.gone.get(old.file.path, ())) > old.sentences
    }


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
        if brought >= (1 if old else _MANY):
            odd = Counter({p: n for p, n in substitutions.items() if not p[1].isascii()})
            shown = commonest(odd) or faults.examples([t for t in after if damaged_characters(t)])
            yield path, faults.text_damaged("mojibake or U+FFFD", brought, shown)
        elif brought == 0 and own and (damage := wholesale_damage(own, substitutions)):
            kind, found = damage
            yield path, faults.text_damaged(kind, found.total(), commonest(found))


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


def _slid(
    olds: dict[str, FileEdit], news: dict[str, FileEdit], layers: Sequence[str] | None
) -> _Found:
    for path, new in news.items():
        old = olds.get(new.partner or "")
        if old and (slid := _slid_by_id(old, new) or _slid_by_position(old, new)):
            yield path, faults.texts_slid(len(slid), slid[0])
        elif layer := next((each for each in new.displaced if not layers or each in layers), None):
            item = "token" if layer == ENTITIES else "row"
            yield path, faults.labels_slid(new.displaced[layer], item)


def _slid_by_id(old: FileEdit, new: FileEdit) -> list[str]:
    kept = (row for key, row in new.rows.items() if key in old.rows and old.rows[key][1] == row[1])
    slid = _under_other_labels(old.rows.values(), kept)
    return slid if len(slid) > 1 else []


def _slid_by_position(old: FileEdit, new: FileEdit) -> list[str]:
    """With no ids, the sign is a column of labels that stays as it was while the texts move."""
    before, after = old.rows_in_order, new.rows_in_order
    if [label for _, label in before] != [label for _, label in after]:
        return []
    slid = _under_other_labels(before, after)
    # In a table that is sorted by label, a few texts may well trade places.
    return slid if len(slid) >= _MANY else []


def _under_other_labels(old: Iterable[Row], new: Iterable[Row]) -> list[str]:
    """The old texts that now have a label which they never had."""
    rows = set(old)
    texts = {text for text, _ in rows}
    return [text for text, label in new if text in texts and (text, label) not in rows]


def _lost(olds: dict[str, FileEdit], moves: Moves, look_up: _LookUp) -> _Found:
    suspects = [
        (old, moves.lost(path))
        for path, old in olds.items()
        # One document of many may be deleted, however long it is.
        if (old.is_list or old.partner is not None)
        and _is_much(len(moves.gone.get(path, ())), old.sentences)
    ]
    # Removing a copy loses nothing.
    wanted = {(old.file.format, text) for old, lost in suspects if old.has_texts for text in lost}
    kept = look_up(wanted) if wanted else {}
    for old, lost in suspects:
        if old.has_texts:
            lost = [text for text in lost if (old.file.format, text) not in kept]
        if _is_much(len(lost), old.sentences):
            yield old.partner or old.file.path, faults.content_lost("sentence", old.sentences, lost)


def _repeated(
    olds: dict[str, FileEdit], news: dict[str, FileEdit], moves: Moves, look_up: _LookUp
) -> _Found:
    def keys_of(path: str) -> list[tuple[str, str]]:
        return [(news[path].file.format, text) for _, text in moves.added[path]]

    suspects = {
        path: own
        for path, own in moves.added.items()
        if len(own) > 1 or _is_one_long_sentence(news[path])
    }
    if not suspects:
        return
    added = Counter(key for path in moves.added for key in keys_of(path))
    holders = look_up({key for path in suspects for key in keys_of(path)})

    def is_copy(path: str, key: tuple[str, str]) -> bool:
        own = holders.get(key, ())
        # Other tables may use the same ids, so a row must be repeated within its own.
        if not news[path].has_texts and sum(holder == path for holder, _ in own) < 2:
            return False
        return len(own) > added[key]

    for path, own in suspects.items():
        new = news[path]
        copies = [item for item, key in zip(own, keys_of(path), strict=True) if is_copy(path, key)]
        if not (run := _longest_run(copies)):
            continue
        others = (each for each in holders[new.file.format, run[0]] if each[0] != path)
        origin, origin_size = next(others, ("this file's own", _MANY))
        # A whole file's content is enough, however short: that of the origin, or this file's own.
        own_size = olds.get(new.partner or "", new).sentences
        needed = 1 if len(own) == 1 == origin_size else max(2, min(_MANY, own_size, origin_size))
        if len(own) >= needed and len(set(run)) >= needed * _KEPT_SHARE:
            yield path, faults.content_repeated([text for _, text in copies], origin)


def _is_one_long_sentence(edit: FileEdit) -> bool:
    """Two people may well write the same short one."""
    return edit.sentences == 1 and not edit.partner and edit.characters >= _LONG_SENTENCE


def _longest_run(sentences: Sequence[tuple[int, str]]) -> list[str]:
    """Of sentences with their positions, the most that stand in a row."""
    runs = groupby(enumerate(sentences), lambda item: item[1][0] - item[0])
    return max(([text for _, (_, text) in run] for _, run in runs), key=len, default=[])


def _is_much(lost: int, total: int) -> bool:
    return lost >= _MANY and 4 * lost > total
