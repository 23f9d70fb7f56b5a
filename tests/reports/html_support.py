"""Small corpora for the tests of the HTML report."""

from annogate.engine.comparisons import Detail
from annogate.model import Entity
from annogate.reports.html import observe
from tests.support import run_files
from tests.writing import standoff


def html_outcome(files, *paths, command="score", **settings):
    detail = Detail(analysis=True, intervals=True, observers=(observe,))
    return run_files(command, files, *(paths or ["gold", "system"]), detail=detail, **settings)


def brat(text, gold, system, name="a"):
    """One document on both sides, with entities written as `PER 0 3|LOC 4 7;9 11`."""
    files = {}
    for side, entities in (("gold", gold), ("system", system)):
        made = []
        for label, _, offsets in (each.partition(" ") for each in entities.split("|") if each):
            spans = [tuple(map(int, each.split())) for each in offsets.split(";")]
            made.append(Entity.from_spans(spans, label))
        files |= {f"{side}/{name}.txt": text, f"{side}/{name}.ann": standoff(text, made)}
    return files


# For each mark, the characters that lie under it on the screen.
MARKED_TEXT = """() => [...document.querySelectorAll(".mark")].map((mark) => {
  const box = mark.getBoundingClientRect();
  const paragraph = mark.closest(".drawing").querySelector(".words");
  const top = paragraph.parentElement.getBoundingClientRect().top;
  const height = parseFloat(paragraph.style.lineHeight);
  const row = (rect) => Math.floor(((rect.top + rect.bottom) / 2 - top) / height);
  let [offset, found, isAbove] = [0, "", false];
  for (const character of paragraph.textContent) {
    const range = new Range();
    range.setStart(paragraph.firstChild, offset);
    range.setEnd(paragraph.firstChild, (offset += character.length));
    const rect = [...range.getClientRects()].find((each) => each.width);
    const middle = rect && (rect.left + rect.right) / 2;
    if (rect && row(rect) === row(box) && box.left < middle && middle < box.right) {
      found += character;
      isAbove = box.top < rect.top;
    }
  }
  return [mark.classList[1], mark.textContent, found, isAbove ? "above" : "below"];
})"""


def conllu(*words):
    """Each word is `form upos head relation`."""
    rows = [
        [str(number), form, form, upos, "_", "_", head, relation, "_", "_"]
        for number, (form, upos, head, relation) in enumerate(map(str.split, words), 1)
    ]
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


# For each arc: the words under its two ends, from its head to its dependent.
ARC_ENDS = """(arcs) => arcs.map((arc) => {
  const box = arc.getBoundingClientRect();
  const under = (x) => [...arc.parentElement.querySelectorAll(".word")].find((word) => {
    const { left, right } = word.getBoundingClientRect();
    return left <= x && x <= right;
  }).firstChild.textContent;
  const pointsLeft = parseFloat(getComputedStyle(arc, "::after").left) < 0;
  const ends = pointsLeft ? [box.right, box.left] : [box.left, box.right];
  return [arc.classList[1], arc.textContent, ...ends.map(under)];
})"""
