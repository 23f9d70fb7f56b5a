"""Whether a file that lay outside the corpus at the base is the past of any of its documents."""

from collections import Counter
from collections.abc import Sequence

from annogate.changes.edits import sentences_of
from annogate.corpus.listing import File
from annogate.matching.documents import Named
from annogate.text.pairing import pair_similar
from annogate.text.sentences import squeezed

_SIMILAR_TEXT = 0.7


def unrelated_files(past: Sequence[File], olds: list[Named], news: list[Named]) -> set[str]:
    """The paths of the optional files that share under half their sentences with the corpus."""
    optional = {file.path for file in past if file.is_optional}
    if not optional:
        return set()
    today = [squeezed(text) for each in news for text in sentences_of(each.document)]
    present = set(today)
    shared, total = Counter[str](), Counter[str]()
    for each in olds:
        if (path := each.document.path) in optional:
            sentences = sentences_of(each.document)
            shared[path] += sum(squeezed(text) in present for text in sentences)
            total[path] += len(sentences)
    unrelated = {path for path in optional if 2 * shared[path] < min(total[path], len(today))}

    # A short document whose every sentence was touched up is still known by its words.
    doubtful = [each.document for each in olds if each.document.path in unrelated]
    old_texts = [each.text or "" for each in doubtful]
    new_texts = [each.document.text or "" for each in news]
    similar = pair_similar(old_texts, new_texts, {}, _SIMILAR_TEXT)
    return unrelated - {doubtful[index].path for index in similar.values()}
