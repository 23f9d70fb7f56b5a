"""Faults of tagged tokens, in CoNLL columns or in JSON."""

from annogate.findings import Fault, rule
from annogate.formats.conll.tags import Scheme
from annogate.wording import counted, quoted


@rule("error")
def bad_tag(written: str, token: str, hint: str) -> Fault:
    """A token's tag is neither `O` nor a letter and a type, such as `B-PER`.

    The token is scored as outside any entity. Bare types are read under `scheme = "io"`.

    Bad:
        Ana	PER
        sang	0

    Good:
        Ana	B-PER
        sang	O
    """
    message = f"{quoted(token)} has the tag {quoted(written)}, which is not a valid tag"
    return Fault(message, hint, f"{token} {written}", written)


@rule("error", in_output="warning")
def bad_transition(problem: str, scheme: Scheme, token: str, tag: str, outcome: str) -> Fault:
    """A tag cannot stand where it does in the file's tagging scheme.

    The `repair` setting decides how the entity is scored: `conlleval` keeps it, and `discard`
    leaves it out. Models write such sequences, so in system output this is a warning.

    Bad:
        Ana	B-PER
        in	O
        Oslo	I-LOC

    Good:
        Ana	B-PER
        in	O
        Oslo	B-LOC
    """
    return Fault(
        f"at {quoted(token)}, {problem} in {scheme.name.upper()}, where {scheme.rule}; {outcome}",
        "Correct the tags, or set `scheme` if the file is in another one.",
        f"{token} {problem}",
        tag,
    )


@rule("error")
def tag_count(tokens: int, tags: int, sentence: str) -> Fault:
    """A record does not have one tag for each token.

    Tags are paired with tokens from the start. A token without one is outside any entity.

    Bad:
        {"tokens": ["Ana", "sang"], "tags": ["B-PER"]}

    Good:
        {"tokens": ["Ana", "sang"], "tags": ["B-PER", "O"]}
    """
    return Fault(
        f"the record has {counted(tokens, 'token')} but {counted(tags, 'tag')}",
        "Write one tag for each token, with no padding, truncation or subword pieces.",
        sentence,
    )


@rule("error")
def unnamed_tags(field: str) -> Fault:
    """Tags are numbers, and the settings do not say which tag each number stands for.

    Bad:
        {"tokens": ["Ana", "sang"], "ner_tags": [1, 0]}, with no `tag-names` setting

    Good:
        the same, with tag-names = ["O", "B-PER", "I-PER"]
    """
    return Fault(
        f"the tags in {field} are integers, and no label names are set for them",
        "List the names in order from 0 in `tag-names`, such as --tag-names O,B-PER,I-PER, or "
        "put the dataset_info.json or the model's config.json beside the file.",
        field,
        field,
    )


@rule("warning", in_output="off")
def invisible_token(token: str, more: int) -> Fault:
    """A token is only a space or an invisible character, or starts with a space.

    Readers that split rows at white space lose the token, and take its tag for it. A file in which
    spaces are tokens throughout, as in corpora of characters, is left alone, and one that has 20
    or more is reported once.

    Bad:
        We	O
                O

    Good:
        We	O
    """
    is_blank = not any(character.isprintable() for character in "".join(token.split()))
    problem = "has no visible character" if is_blank else "starts with a space"
    hint = "Delete the row." if is_blank else "Remove the space."
    others = f", and {more:,} more are like it" if more else ""
    return Fault(f"the token {quoted(token)} {problem}{others}", hint, token)


@rule("warning", in_output="off")
def run_on_sentence(tokens: int, endings: int, usual: int, opening: str) -> Fault:
    """A sentence is many times as long as the file's others, and has many sentence ends in it.

    Its blank lines were probably lost. Models cut such a sentence short, and entities can run on
    from one of its parts to the next.

    Bad:
        one sentence of 600 tokens and 40 full stops, among sentences of 15 tokens

    Good:
        a blank line after each of the 40
    """
    return Fault(
        f"this sentence has {tokens:,} tokens, of which {endings:,} could end one, while the "
        f"file's sentences usually have {usual:,}",
        "Put a blank line after each sentence.",
        opening,
    )


@rule("warning")
def sentence_id_reused(name: str, first_line: int, count: int) -> Fault:
    """A sentence's id comes back after rows that have another.

    annogate starts a new sentence there, while a loader that groups by id joins the two. It is
    reported once for each file.

    Bad:
        1,Ana,B-PER
        2,in,O
        1,sang,O

    Good:
        1,Ana,B-PER
        1,sang,O
        2,in,O
    """
    more = f" ({counted(count, 'place')} like this)" if count > 1 else ""
    return Fault(
        f"the sentence id {quoted(name)} goes back to that of line {first_line}{more}",
        "Correct the id, or move the row to its sentence.",
        name,
        name,
    )
