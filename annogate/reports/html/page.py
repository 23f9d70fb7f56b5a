"""Puts the page together, with a policy that lets it run its own script and load nothing."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from string import Template

from annogate.layers import INEXACT, layer_named
from annogate.outcome import Agreement, Comparison, Outcome
from annogate.reports import listing, tables
from annogate.reports.html.documents import Shown, observe, script_json
from annogate.reports.html.findings import findings_of
from annogate.reports.html.markup import Content, Markup, bdi, joined, note, table_of, tag
from annogate.reports.html.scores import ranking_of, scores_of
from annogate.reports.html.summaries import changes_of, files_of, regressions_of
from annogate.wording import counted

DOCUMENT_BYTES = 20_000_000
"""The room for documents, which the comparisons share equally."""

_TITLES_KEPT = 50_000
"""Of the documents that are left out, so that a search can say so."""
_STYLES = ("page.css", "documents.css")
_SCRIPTS = (
    "dom.js",
    "spans.js",
    "trees.js",
    "arcs.js",
    "differences.js",
    "lines.js",
    "documents.js",
    "filters.js",
)
_VERDICTS = {"PASSED": ("✓", "passed"), "FAILED": ("✗", "failed")}


def render(outcome: Outcome) -> str:
    style, script = ("\n".join(map(_asset, names)) for names in (_STYLES, _SCRIPTS))
    sections = {name: content for name, content in _sections(outcome) if content}
    links = [tag("a", name, href=f"#{name.lower()}") for name in sections]
    comparisons = outcome.ranking or outcome.comparisons
    return Template(_asset("page.html")).substitute(
        title=joined(outcome.verdict),
        style=style,
        style_hash=_digest(style),
        header=joined([_verdict(outcome), tag("nav", links) if len(links) > 1 else None]),
        main="\n".join(
            tag("section", tag("h2", name), content, id=name.lower())
            for name, content in sections.items()
        ),
        data="\n".join(
            _data(each, outcome, DOCUMENT_BYTES // len(comparisons)) for each in comparisons
        ),
        script=script,
        script_hash=_digest(script),
    )


def _asset(name: str) -> str:
    return (files("annogate.reports.html") / name).read_text("utf-8")


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def _verdict(outcome: Outcome) -> Markup:
    sign, style = _VERDICTS[outcome.status] if outcome.status else ("", "plain")
    heading = tag("h1", tag("span", sign, aria_hidden="true"), " ", outcome.verdict)
    return tag("div", heading, map(note, outcome.notes), class_=f"verdict {style}")


def _sections(outcome: Outcome) -> Iterator[tuple[str, Markup]]:
    yield "Changes", joined(changes_of(outcome))
    yield "Thresholds", _thresholds(outcome)
    yield "Regressions", joined(regressions_of(outcome))
    yield "Findings", joined(findings_of(outcome.findings))
    if outcome.ranking:
        yield "Ranking", ranking_of(outcome)
    if outcome.agreement:
        yield "Agreement", joined(_agreement(outcome, outcome.agreement))
    yield "Scores", joined(_scores(outcome))
    if any(map(_documents, outcome.comparisons)):
        yield "Documents", Markup(_asset("documents.html"))
    yield "Files", joined(files_of(outcome))


def _thresholds(outcome: Outcome) -> Markup:
    several = listing.has_several_gated(outcome)
    rows = []
    for gate in sorted(outcome.gates, key=lambda gate: (gate.passed, gate.is_met)):
        result, style = ("ok", "passed") if gate.passed else ("FAIL", "failed")
        badge = tag("span", result, class_=f"badge {style}")
        rows.append([badge, gate.comparison, gate.summary] if several else [badge, gate.summary])
    header = ["result", "comparison", "threshold"] if several else ["result", "threshold"]
    return table_of(tables.Table(header, rows, text_columns=len(header)))


def _agreement(outcome: Outcome, agreement: Agreement) -> Iterator[Content]:
    yield [tag("p", line, class_="metric") for line in tables.agreement_lines(agreement)]
    parts = [tag("div", table_of(each)) for each in tables.agreement_tables(outcome, agreement)]
    yield tag("div", parts, class_="tables")


def _scores(outcome: Outcome) -> Iterator[Content]:
    comparisons = outcome.ranking or outcome.comparisons
    titles = [
        each.name
        if outcome.agreement or each.name == each.baseline
        else f"{each.name} {'since' if each.mode.follows_edits else 'against'} {each.baseline}"
        for each in comparisons
    ]
    if len(comparisons) > 1:
        choice = tag(
            "select",
            [tag("option", title) for title in titles],
            id="comparison",
            autocomplete="off",
        )
        yield tag("label", "Show the scores and documents of", choice, class_="field")
    for title, each in zip(titles, comparisons, strict=True):
        scores = scores_of(each, _sides(each, outcome))
        heading = tag("p", bdi(title), class_="title")
        yield tag("div", heading, scores, class_="comparison")


def _sides(comparison: Comparison, outcome: Outcome) -> tuple[str, str]:
    """What the page calls the baseline and the candidate."""
    if outcome.agreement:
        return comparison.baseline, comparison.name.removeprefix(f"{comparison.baseline} and ")
    return ("before", "after") if comparison.mode.follows_edits else ("baseline", "candidate")


def _documents(comparison: Comparison) -> list[Shown]:
    """Empty where no layer is scored, as in a clustering, whose labels may differ freely."""
    shown: list[Shown] = comparison.observed.get(observe, [])
    if comparison.mode.follows_edits:
        return [each for each in shown if each.differences or each.edits]
    return shown if comparison.layers else []


def _data(comparison: Comparison, outcome: Outcome, room: int) -> str:
    """The comparison's documents, those with the most differences first, while there is room."""
    documents = sorted(_documents(comparison), key=lambda d: (-d.differences, -d.edits, d.title))
    kept = []
    for document in documents:
        if room <= 0:
            break
        kept.append(document.data)
        room -= len(document.data)
    left_out = documents[len(kept) :]
    about = {
        "sides": _sides(comparison, outcome),
        "isChange": comparison.mode.follows_edits,
        "kinds": {layer: _kinds(comparison, layer, outcome) for layer in comparison.layers},
        "unlabelled": [name for name in comparison.layers if not layer_named(name).has_labels],
        "leftOut": _left_out(left_out),
        "leftOutTitles": [each.title for each in left_out[:_TITLES_KEPT]],
    }
    data = b"[%b,[%b]]" % (script_json(about), b",\n".join(kept))
    return f'<script type="application/json" class="data">{data.decode()}</script>'


def _kinds(comparison: Comparison, layer: str, outcome: Outcome) -> dict[str, str]:
    """What the page calls each kind of difference in a layer."""
    renamed = listing.DISAGREEMENTS if outcome.agreement else {}
    kinds = [*layer_named(layer).kinds, INEXACT]
    return {kind: renamed.get(kind) or comparison.kind_name(kind, layer) for kind in kinds}


def _left_out(documents: list[Shown]) -> str:
    if not documents:
        return ""
    differences = counted(sum(each.differences for each in documents), "difference")
    return (
        f"Left out to keep the page small: the {counted(len(documents), 'document')} with the "
        f"fewest differences ({differences} in all). The scores count every document."
    )
