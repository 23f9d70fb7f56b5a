"""For every rule, a clean corpus and a way to plant a fault of that rule's kind in it."""

import json
import re
import subprocess
from functools import partial
from pathlib import Path
from random import Random

from .corpora.documents import SENTENCE, gold_documents
from .corpora.exports import tokens_record
from .corpora.files import write_lines
from .planting import (
    Corpus,
    Plant,
    Planter,
    Replacement,
    Spot,
    copy_document,
    edit,
    edit_all,
    files,
    link_to_itself,
    misset,
    read,
    remove,
    replace,
    reported_at,
    write,
    written,
)

_CIPHERTEXT = "\0GITCRYPT\0\x01\x02"
_EXCLUSIVE_ENDS = json.dumps(
    {"sentences": [["She", "ran"] * 60], "clusters": [[[n, n + 1] for n in range(0, 120, 2)]]}
)


def _commit() -> None:
    who = ["-c", "user.name=annogate", "-c", "user.email=annogate@example.org"]
    for command in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Clean"]):
        subprocess.run(["git", *command], check=True)


def _drop_the_leak() -> None:
    for path in files("declared/*/annotation.conf") + files("declared/test/doc000000.*"):
        path.unlink()


def _repeat_first_sentence() -> None:
    """So that strings recur, and each has one label."""
    path = Path("gold.conll")
    write(path, re.search(r"(?:.+\n)*.+ B-.+\n(?:.+\n)*\n", read(path))[0] * 30)


def _slide_tags(whole: re.Match[str]) -> str:
    """Each token takes the tag above it, and a sentence's first the last."""
    sentences = [
        [row.split() for row in each.split("\n")] for each in whole[0].strip().split("\n\n")
    ]
    return "".join(
        "".join(f"{' '.join(row[:-1])} {rows[n - 1][-1]}\n" for n, row in enumerate(rows)) + "\n"
        for rows in sentences
    )


def _scramble_types(whole: re.Match[str]) -> str:
    """The entities keep their places, and have their types in a random order."""
    types = re.findall(r" B-(\w+)$", whole[0], re.MULTILINE)
    Random(0).shuffle(types)
    entity = r"(?m) B-\w+$(\n.* I-\w+$)*"
    return re.sub(entity, lambda m: re.sub(r"(?m)(?<= [BI]-)\w+$", types.pop(), m[0]), whole[0])


def _add_schema() -> None:
    write(Path("schema.json"), '{"required": ["id"]}')


def _add_tokens() -> None:
    records = map(tokens_record, gold_documents(40, SENTENCE))
    write_lines(Path("tokens.jsonl"), map(json.dumps, records))


def _as_answers() -> None:
    """Output as a language model gives it: quotes, in the text of an answer."""
    answers = []
    for record in map(json.loads, read(Path("gold.jsonl")).splitlines()):
        text, spans = record["text"], record["spans"]
        quotes = [
            {"text": text[each["start"] : each["end"]], "label": each["label"]} for each in spans
        ]
        answers.append(json.dumps({"id": record["id"], "output": json.dumps(quotes)}))
    write_lines(Path("system.jsonl"), answers)


def _as_bare_tags() -> None:
    write(Path("system.jsonl"), re.sub(r'"tokens": \[.*?\], ', "", read(Path("gold.jsonl"))))


def _with_accents() -> None:
    write(Path("gold.conll"), re.sub(r"(?m)^(\w)e", r"\1é", read(Path("gold.conll"))))
    _commit()


def _number_sentences() -> None:
    sentences = enumerate(read(Path("gold.conll")).strip().split("\n\n"), 1)
    rows = (f"{n},{row.replace(' ', ',')}" for n, each in sentences for row in each.split("\n"))
    write_lines(Path("gold.csv"), ["sentence_id,word,tag", *rows])


def _add_fine_column() -> None:
    rows = re.sub(r"(?m)^(\S+) (\S+)$", r"\1\t\2\t\2", read(Path("gold.conll")))
    for name in ("gold.conll", "system.conll"):
        write(Path(name), "TOKEN\tCOARSE\tFINE\n" + re.sub(r"(?m)(\t[BI]-\w+)$", r"\1.own", rows))


def _add_reviews() -> None:
    rows = (f"{n},The review of item {n},{('good', 'bad')[n % 2]};food" for n in range(40))
    write_lines(Path("gold.csv"), ["id,text,label", *rows])


def _commit_reviews() -> None:
    _add_reviews()
    _commit()


def _lock_the_base(rng: Random) -> Spot:
    """One file is ciphertext at the base ref, and plain in the work tree."""
    path = rng.choice(files(ANN))
    plain = read(path)
    write(path, _CIPHERTEXT)
    _commit()
    write(path, plain)
    return path.as_posix(), None


def _linted(kind: str, size: int, path: str) -> Corpus:
    return Corpus(kind, size, (f'paths = ["{path}"]',))


def _scored(kind: str, size: int, suffix: str) -> Corpus:
    return _linted(kind, size, f"system{suffix}").setting(f'baseline = "gold{suffix}"')


def _one_task_a_line() -> None:
    path = Path("gold.json")
    write(path, re.sub(r', (?=\{"id": \d+, "data")', ",\n", read(path)))


BRAT, EVENTS = _linted("brat", 6, "gold"), _linted("brat-events", 6, "gold")
BRAT_OUTPUT, CHANGE = _scored("brat", 6, ""), BRAT.setting("min-f1 = 0.5").prepared(_commit)
SPLITS = (
    _linted("brat-splits", 10, "declared")
    .setting('splits = { train = "declared/train", test = "declared/test" }')
    .prepared(_drop_the_leak)
)
CONLL, CONLL_OUTPUT = (
    _linted("conll-entities", 1_500, "gold.conll"),
    _scored("conll-entities", 1_500, ".conll"),
)
RECURRING = CONLL.setting('rules.inconsistent-label = "warning"').prepared(_repeat_first_sentence)
ACROSS = (
    Corpus("spacy", 40, ('paths = ["gold.jsonl"]', 'baseline = "tokens.jsonl"'))
    .prepared(_add_tokens)
    .setting('rules.span-cuts-word = "off"')
)
TOKENS, SPACY, PRODIGY, DOCCANO = (
    _linted(kind, 40, "gold.jsonl") for kind in ("tokens", "spacy", "prodigy", "doccano")
)
SCHEMA = SPACY.setting('schema = "schema.json"').prepared(_add_schema)
STUDIO = _linted("label-studio", 40, "gold.json").prepared(_one_task_a_line)
PUBANNOTATION, PUBTATOR = _linted("pubannotation", 6, "gold"), _linted("pubtator", 6, "gold.txt")
XML = _linted("xml", 3, "gold.xml")
TABLE, TABLE_OUTPUT = (
    _linted("table-clusters", 60, "gold.csv"),
    _scored("table-clusters", 60, ".csv"),
)
CLASSES_OUTPUT = _scored("table-classes", 60, ".csv")
PENN, PENN_OUTPUT = _linted("treebank", 20, "gold.mrg"), _scored("treebank", 20, ".mrg")
GROUPED = BRAT.prepared(partial(replace, "gold/annotation.conf", "Drug", "!Thing\n\tDrug"))
WITH_ENTITY = XML.prepared(partial(replace, "gold.xml", 'dtd">', 'dtd" [<!ENTITY x SYSTEM "a">]>'))
BIOC, WEBANNO = _linted("bioc", 1, "gold.xml"), _linted("webanno", 1, "gold.tsv")
CHAINS, CLUSTERS = _linted("conll-2012", 1, "gold.conll"), _linted("clusters", 1, "gold.jsonl")
CONLLU = "gold.conllu"
UD = _linted("conllu", 2_000, CONLLU).setting("ud-level = 3")
UD_LANGUAGE = _linted("conllu", 2_000, CONLLU).setting("ud-level = 4", 'ud-language = "ud"')
ANSWERS = _scored("spacy", 40, ".jsonl").prepared(_as_answers)
BARE_TAGS = _scored("tokens", 40, ".jsonl").prepared(_as_bare_tags)
CONLL_CHANGE = CONLL.prepared(_with_accents)
NUMBERED = _linted("conll-entities", 1_500, "gold.csv").prepared(_number_sentences)
TWO_COLUMNS = CONLL_OUTPUT.prepared(_add_fine_column)
REVIEWS = TABLE.prepared(_add_reviews)
REVIEWS_CHANGE = TABLE.prepared(_commit_reviews)
SLOTS = _linted("line-by-line", 6, "gold")
TREEFORM = _linted("treeform", 5, "course")

ANN, CONF, JSONL, JSON = "gold/*.ann", "gold/annotation.conf", "gold.jsonl", "gold/*.json"
_MENTION = r"^(T\d+)\t(\w+) (\d+) (\d+)\t(.*)$"
_SPAN = r'"start": (\d+), "end": (\d+), "label"'
_WORD = r"\((\w+) ([a-z]+)\)"


def _end_moved(by: int) -> Replacement:
    return lambda m: f'"start": {m[1]}, "end": {int(m[2]) + by}, "label"'


def _with_another_label(mention: re.Match[str]) -> str:
    label = "Drug" if mention[2] == "Dose" else "Dose"
    return mention.expand(rf"\g<0>\nT99\t{label} \3 \4\t\5")


def _with_no_breaks(sentences: re.Match[str]) -> str:
    return sentences[0].replace("\n\n", "\n")


def _with_topic(row: re.Match[str]) -> str:
    return "id,text,label,topic" if row.start() == 0 else f"{row[0]},{'ab'[row.start() % 2]}"


def _in_two_tracks(match: re.Match[str]) -> str:
    tracks = ", ".join(f'{{"project": "{name}", {match[1]}}}' for name in "ab")
    return f'"tracks": [{tracks}]}}'


def _answered_twice(match: re.Match[str]) -> str:
    return "\n".join(f'{{"_task_hash": 1, "_annotator_id": "{n}", {match[1]}' for n in "ab")


_ROWS: list[tuple[str, Corpus, Plant]] = [
    # Spans
    ("offsets-shifted", BRAT, reported_at(edit("gold/*.txt", r"\A", "So "), ANN, 1)),
    ("impossible-offsets", BRAT, edit(ANN, _MENTION, r"\1\t\2 \4 \3\t\5")),
    ("impossible-offsets", SPACY, edit(JSONL, _SPAN, _end_moved(9_000))),
    ("impossible-offsets", PUBANNOTATION, edit(JSON, r'"end": \d+', '"end": 90000')),
    ("empty-span", SPACY, edit(JSONL, _SPAN, r'"start": \1, "end": \1, "label"')),
    ("text-mismatch", BRAT, edit(ANN, _MENTION, r"\1\t\2 \3 \4\tother")),
    ("text-mismatch", PUBTATOR, edit("gold.txt", r"^(\d+\t\d+\t\d+\t)[^\t]+", r"\1other")),
    (
        "text-mismatch",
        STUDIO,
        edit("gold.json", r'"text": "[\w ]+", "labels"', '"text": "x", "labels"'),
    ),
    ("edge-whitespace", SPACY, edit(JSONL, _SPAN, _end_moved(1))),
    ("edge-whitespace", XML, edit("gold.xml", r"</a> ", " </a>")),
    ("span-cuts-word", SPACY, edit(JSONL, _SPAN, _end_moved(-1))),
    ("duplicate-annotation", BRAT, edit(ANN, _MENTION, r"\g<0>\nT99\t\2 \3 \4\t\5", 1)),
    ("duplicate-annotation", SPACY, edit(JSONL, r'\{"start.*?\}', r"\g<0>, \g<0>")),
    ("disallowed-overlap", BRAT, edit(ANN, _MENTION, _with_another_label, 1)),
    # Types and links
    ("unknown-type", BRAT, edit(ANN, _MENTION, r"\1\tColour \3 \4\t\5")),
    (
        "unknown-type",
        CONLL.setting('types = "PER,LOC,ORG,MISC"'),
        edit("gold.conll", r" O$", " B-COLOUR"),
    ),
    (
        "guideline",
        CONLL.setting('guideline.lower.forbid = "[A-Z]"'),
        edit("gold.conll", r"^\w(?=\w* B-)", "Q"),
    ),
    ("grouping-type", GROUPED, edit(ANN, _MENTION, r"\1\tThing \3 \4\t\5")),
    ("bad-argument", EVENTS, edit(ANN, r" (Cause|Theme|Site):", " Manner:")),
    ("unknown-value", EVENTS, edit(ANN, r"(Certainty T\d+) \w+", r"\1 maybe")),
    # Files
    ("syntax", BRAT, edit(ANN, _MENTION, r"\1\t\2 \3")),
    ("syntax", CONLL, edit("gold.conll", r"(?<=O\n)(\w+) O$", r"\1")),
    ("syntax", SPACY, edit(JSONL, r"\}$", "")),
    ("syntax", XML, edit("gold.xml", r"</a>", "</c>")),
    ("syntax", TABLE, edit("gold.csv", r"^(\d+),", r'\1,"')),
    ("syntax", PENN, edit("gold.mrg", r"\)$", "")),
    ("syntax", PUBTATOR, edit("gold.txt", r"^\d+\t\d+\t.*", r"a stray line\n\g<0>")),
    ("dialect", CONLL, edit("gold.conll", r" B-", " B_")),
    ("duplicate-id", BRAT, edit(ANN, r"^(R\d+)\t.*", r"\g<0>\n\1\tCauses Arg1:T2 Arg2:T1", 1)),
    ("duplicate-id", TABLE, edit("gold.csv", r"^\d+,.*", r"\g<0>\n\g<0>", 1)),
    ("dangling-reference", BRAT, edit(ANN, r"Arg2:T\d+", "Arg2:T99")),
    ("dangling-reference", DOCCANO, edit(JSONL, r'"to_id": \d+', '"to_id": 99')),
    ("dangling-reference", PUBANNOTATION, edit(JSON, r'"subj": "T\d+"', '"subj": "T99"')),
    ("circular-reference", EVENTS, edit(ANN, r"^(E\d+)(\t\S+).*", r"\1\2 Theme:\1")),
    ("merge-conflict", BRAT, edit(ANN, r"^.+\n", r"<<<<<<< a\n\g<0>=======\n>>>>>>> b\n")),
    ("merge-conflict", CONLL, edit("gold.conll", r"^\n", r"\n<<<<<<< a\n=======\n>>>>>>> b\n", 1)),
    ("bad-encoding", CONLL, edit("gold.conll", r"^\w", "\udce9")),
    ("bad-encoding", SPACY, edit(JSONL, r'"text": "\w', '"text": "\udce9')),
    ("unreadable-file", BRAT, link_to_itself(ANN)),
    ("over-limit", BRAT, edit(ANN, _MENTION, rf"\1\t\2 \3 {'9' * 30}\t\5")),
    ("missing-companion", BRAT, reported_at(remove("gold/*.txt"), ANN, None)),
    ("skipped-file", BRAT, reported_at(remove(ANN), "gold/*.txt", None)),
    ("unread-file", BRAT, written("gold/more.zip", "PK\3\4")),
    ("failing-rows", TABLE, edit_all("gold.csv", r"^\d*[02468],.*", r"\g<0>,more", 2)),
    ("garbled-text", CONLL, edit("gold.conll", r"^(\w)e", r"\1Ã©")),
    ("no-annotations", CONLL, edit_all("gold.conll", r" [BI]-\w+", " O", None)),
    ("unknown-column", TABLE, misset('label-column = "cause"', "gold.csv", 1)),
    # Comparisons
    ("missing-document", BRAT_OUTPUT, remove("system/*.ann", "system/*.txt")),
    ("extra-document", BRAT_OUTPUT, copy_document("system", "system/more")),
    ("emptied-document", CHANGE, edit_all(ANN, r".+\n", "", None)),
    ("missing-part", TABLE_OUTPUT, edit("system.csv", r"^\d+,.*\n", "", None)),
    ("extra-part", TABLE_OUTPUT, edit("system.csv", r"^\d+,(.*\n)", r"999,\1\g<0>")),
    ("text-differs", CONLL_OUTPUT, edit("system.conll", r"^\w+ O$", "other O")),
    ("span-inside-token", ACROSS, edit(JSONL, _SPAN, _end_moved(-1))),
    ("gate-loosened", CHANGE, edit("annogate.toml", r"0\.5", "0.1")),
    ("ungrounded-quote", ANSWERS, edit("system.jsonl", r'(text\\": \\")', r"\1Q")),
    ("too-few-tags", BARE_TAGS, edit("system.jsonl", r', "O"\]', "]")),
    ("too-many-tags", BARE_TAGS, edit("system.jsonl", r'"O"\]', '"O", "O"]')),
    # Changes
    ("text-damaged", CONLL_CHANGE, edit_all("gold.conll", "é", "?", None)),
    ("sentence-breaks-lost", CONLL_CHANGE, edit_all("gold.conll", r"^\n", "", None)),
    ("content-repeated", CONLL_CHANGE, edit("gold.conll", r"(?s)\A.*", r"\g<0>\g<0>", None)),
    ("content-lost", CONLL_CHANGE, edit("gold.conll", r"(?s)(?<=\n\n).{4000,6000}\Z", "", None)),
    ("label-vanished", CONLL_CHANGE, edit_all("gold.conll", r" [BI]-LOC", " O", None)),
    ("emptied-layer", CHANGE.setting("min-support = 1"), edit_all(ANN, r"^R.+\n", "", None)),
    (
        "labels-swapped",
        CONLL_CHANGE,
        edit_all(
            "gold.conll", r"(?<=-)(PER|LOC)$", lambda m: "LOC" if m[0] == "PER" else "PER", None
        ),
    ),
    ("labels-scrambled", CONLL_CHANGE, edit("gold.conll", r"(?s)\A.*", _scramble_types, None)),
    ("label-new", CONLL_CHANGE, edit("gold.conll", r" O$", " B-COLOUR")),
    (
        "texts-slid",
        REVIEWS_CHANGE,
        edit_all("gold.csv", r"(?<=item )\d+", lambda m: str(39 - int(m[0])), None),
    ),
    ("labels-slid", CONLL_CHANGE, edit("gold.conll", r"(?s)\A.*", _slide_tags, None)),
    ("unread-change", CHANGE, written("gold/more.zip", "PK\3\4")),
    ("unreadable-base", BRAT.prepared(_commit), _lock_the_base),
    # Whole corpora
    ("similar-labels", SPACY, edit(JSONL, r'"Disease"', '"Diseaes"')),
    ("split-leak", SPLITS, copy_document("declared/train", "declared/test/more")),
    (
        "label-not-in-training",
        SPLITS,
        edit("declared/test/*.ann", _MENTION, r"\1\tColour \3 \4\t\5"),
    ),
    (
        "inconsistent-label",
        RECURRING,
        edit("gold.conll", r" B-.*(?:\n.* I-.*)*", lambda m: re.sub(r"-\w+", "-TIME", m[0])),
    ),
    # One format each
    ("conf-syntax", BRAT, edit(CONF, r"Arg1:<ENTITY>", "Arg1:<UNDEFINED>")),
    ("conf-unknown-type", BRAT, edit(CONF, r"Arg1:<ENTITY>", "Arg1:Colour")),
    ("bad-tag", CONLL, edit("gold.conll", r" O$", " 0")),
    ("bad-tag", TOKENS, edit(JSONL, r'"O"', '"PER"')),
    ("bad-transition", CONLL, edit("gold.conll", r"(?<= O\n)(\w+) B-", r"\1 I-")),
    ("invisible-token", CONLL, edit("gold.conll", r"^\w+(?= O$)", "\u200b")),
    ("run-on-sentence", CONLL, edit("gold.conll", r"(?s)(?<=\n\n)\w.{4000}", _with_no_breaks)),
    ("sentence-id-reused", NUMBERED, edit("gold.csv", r"^[2-9],(?=\w+,O\n\d+,\.)", "1,")),
    ("main-layer-missing", TWO_COLUMNS, edit_all("system.conll", r"\t\S+$", "", None)),
    ("tag-count", TOKENS, edit(JSONL, r', "O"\]', "]")),
    ("unnamed-tags", TOKENS, edit_all(JSONL, r'"(O|[BI]-\w+)"', "0")),
    ("record-shape", SPACY, edit(JSONL, r'"start": (\d+)', r'"start": "\1"')),
    ("schema-violation", SCHEMA, edit(JSONL, r'"id": "\w+", ', "")),
    ("unusable-schema", SCHEMA, edit("schema.json", r'\["id"\]', "7", None)),
    (
        "markup-offsets",
        STUDIO,
        edit(
            "gold.json",
            r'"start": \d+, "end": \d+',
            '"start": "/p[1]", "end": "/p[1]", "startOffset": 0, "endOffset": 2',
        ),
    ),
    (
        "several-annotators",
        STUDIO,
        edit(
            "gold.json",
            r'("completed_by": )1(, "result": \[.*?\]\})(?=\]\}(,|\])$)',
            r"\g<0>, {\g<1>2\2",
        ),
    ),
    ("repeated-task", PRODIGY, edit(JSONL, r"^\{(.*)", _answered_twice, 1)),
    ("repeated-in-tracks", PUBANNOTATION, edit(JSON, r'("denotations".*)\}$', _in_two_tracks)),
    ("no-span-field", SPACY, edit_all(JSONL, r'"(spans|label)"', lambda m: f'"{m[1][::-1]}"')),
    ("unknown-source", STUDIO, misset('annotator = "7"', "gold.json", 1)),
    ("unparsed-answer", ANSWERS, edit("system.jsonl", r'"output": .*', '"output": "No idea."}')),
    (
        "token-out-of-range",
        PRODIGY,
        edit(JSONL, r'"token_end": \d+(?=.*"relations")', '"token_end": 99'),
    ),
    (
        "span-off-tokens",
        PRODIGY,
        edit(JSONL, r'"token_start": [1-9]\d*(?=.*"relations")', '"token_start": 0'),
    ),
    (
        "conflicting-answers",
        PRODIGY,
        edit(JSONL, r'^(.*?"label": ")\w+(".*)', r"\g<0>\n\1Colour\2", 1),
    ),
    (
        "linked-text",
        STUDIO,
        edit("gold.json", r'("data": \{"text": ")[^"]+', r"\1/data/upload/1/a.txt"),
    ),
    (
        "syntax",
        BIOC,
        edit(
            "gold.xml",
            r'<annotation (.*\n.*\n.*\n.* offset=")\d+(?=" length="(7|14)"/>\n.*>[As])',
            r"<annotation \1x",
        ),
    ),
    (
        "text-mismatch",
        BIOC,
        edit("gold.xml", r"<annotation (.*\n.*\n.*\n.*\n *<text>)", r"<annotation \1x"),
    ),
    ("token-mismatch", WEBANNO, edit("gold.tsv", r"^(\d-\d\t\d+-\d+\t)", r"\1x")),
    ("broken-sentence", UD, edit(CONLLU, r"\t\d+\tamod\t", r"\t999\tamod\t")),
    ("ud-format", UD, edit(CONLLU, r"Definite=Def\|PronType=Art", "PronType=Art|Definite=Def")),
    ("ud-guideline", UD, edit(CONLLU, r"\tamod\t", r"\taux\t")),
    ("ud-advice", UD, edit(CONLLU, r"\|PronType=Art", "")),
    ("ud-language", UD_LANGUAGE, edit(CONLLU, r"\tamod\t", r"\tamod:odd\t")),
    ("unclosed-mention", CHAINS, edit("gold.conll", r"-$", "(9")),
    ("unopened-mention", CHAINS, edit("gold.conll", r"-$", "9)")),
    ("repeated-mention", CHAINS, edit("gold.conll", r"\t\(\d\)$", r"\g<0>|(9)")),
    ("crossing-mentions", CHAINS, edit("gold.conll", r"(\t\d\))(\n.*\t)-$", r"\1|(9\g<2>9)")),
    ("impossible-mention", CLUSTERS, edit(JSONL, r"\[(\d+), \d+\]", r"[\1, 99999]")),
    ("exclusive-ends", CLUSTERS, reported_at(written(JSONL, _EXCLUSIVE_ENDS), JSONL, 1)),
    ("unmentioned-concept", PUBTATOR, edit("gold.txt", r"(\tD\d+\t)D\d+$", r"\1D1")),
    ("dtd", XML, edit("gold.xml", r'"positive"', '"postive"')),
    ("remote-dtd", XML, edit("gold.xml", r'"dtd\.dtd"', '"https://example.org/dtd.dtd"')),
    ("external-entity", WITH_ENTITY, edit("gold.xml", r"</a>", "&x;</a>")),
    ("bare-text", XML.setting('bare-text = "bare.xml"'), edit("gold.xml", r"</a>", "s</a>")),
    ("no-documents", XML, misset('document-tag = "report"', "gold.xml", None)),
    ("empty-element", XML, edit("gold.xml", r"<a>(\w+)</a>", r"<a></a>\1")),
    ("ragged-row", TABLE, edit("gold.csv", r"^\d+,.*", r"\g<0>,more")),
    ("empty-cell", TABLE, edit("gold.csv", r"^(\d+,).*", r"\1")),
    ("line-count", SLOTS, reported_at(edit("gold/seq.in", r"^.+\n", ""), "gold/seq.out", None)),
    ("unmatched-column", CLASSES_OUTPUT, edit_all("system.csv", r"^\w+,", "")),
    ("doubtful-column", REVIEWS, edit_all("gold.csv", r".+", _with_topic)),
    ("reordered-labels", REVIEWS, edit("gold.csv", r"(?<=[1-9],)(\w+);food", r"food;\1")),
    ("respelt-cell", CLASSES_OUTPUT, edit("system.csv", r",(\d+)$", r",\1.0")),
    ("word-beside-subtree", PENN, edit("gold.mrg", rf"(?<=\) ){_WORD}", r"\2")),
    ("empty-tree", PENN, edit("gold.mrg", r"^.+", "(())")),
    ("blank-node", TREEFORM, edit("course/*.xml", r'text="[A-Z]+"', 'text=""')),
    ("words-differ", PENN_OUTPUT, edit("system.mrg", _WORD, r"(\1 other)")),
]
PLANTERS = [Planter(*row) for row in _ROWS]
