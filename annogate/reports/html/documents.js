// Draws one document, from the JSON that documents.py writes: a text, a table or a treebank.

const BLOCKS_AT_ONCE = 30;
const TREES_AT_ONCE = 5;

/** A mark for each fragment. The differences come first, in case there is no room for all. */
function marksOf(doc, differences, view) {
  const marks = new Map();
  function add({ caption, spans }, side) {
    spans.forEach(([start, end], n) => {
      const part = spans.length > 1 ? ` (${n + 1}/${spans.length})` : "";
      const key = `${start} ${end} ${side} ${caption}`;
      marks.set(key, marks.get(key) ?? { start, end, side, label: caption + part });
    });
  }
  function eachMark(shape, use) {
    for (const { sides } of differences.filter(({ layer }) => doc.shapes[layer] === shape)) {
      sides.forEach((side, n) => side?.marks.forEach((mark) => use(mark, SIDES[n])));
    }
  }
  // A link's arguments are drawn whatever the filter, and whether or not both sides have them.
  const agreed = new Set(doc.agreed.map(([, , [caption, spans]]) => `${spans} ${caption}`));
  const usedAsParts = new Set();
  function addPart(mark, side) {
    const key = `${mark.spans} ${mark.caption}`;
    if (agreed.has(key)) usedAsParts.add(key);
    else add(mark, side);
  }
  const inChains = new Set();
  eachMark("chain", (mark, side) => {
    inChains.add(`${side} ${mark.spans}`);
    addPart(mark, side);
  });
  eachMark("span", (mark, side) => {
    if (!inChains.has(`${side} ${mark.spans}`)) add(mark, side);
  });
  eachMark("link", addPart);
  for (const [layer, label, [caption, spans]] of doc.agreed) {
    const isWanted = view.showsAgreed(layer, label) || usedAsParts.has(`${spans} ${caption}`);
    if (isWanted) add({ caption, spans }, "agreed");
  }
  return [...marks.values()];
}

function editCaption(block, side, view) {
  if (block.sides[1 - side].length) return view.sides[side];
  return view.isChange ? ["removed", "added"][side] : `${view.sides[side]} only`;
}

function drawText(block, marks, view) {
  const drawn = (line, side) => {
    const within = marks.filter(({ start, end }) => start < line.end && end > line.start);
    return drawLine(line, within, SIDES[side]);
  };
  if (!block.isEdit) return [drawn(block.lines[0], 0)];
  return block.sides.map((lines, side) => {
    if (!lines.length) return null;
    const caption = element("figcaption", SIDES[side], bdi(editCaption(block, side, view)));
    return element("figure", `edit ${SIDES[side]}`, caption, ...lines.map((l) => drawn(l, side)));
  });
}

function drawBlock(block, doc, marks, view) {
  const numbers = new Set(block.listed.map(({ drawing }) => drawing).filter((n) => n !== null));
  const layers = new Set(block.listed.map(({ layer }) => layer));
  const drawings = [...numbers]
    .map((number) => doc.drawings[number])
    .map((each) =>
      each.type === "trees" ? drawTrees(each, view.sides) : drawArcs(each, layers, view.sides),
    );
  // A tree has its own words, so the text is needed only for what is drawn over that.
  const needsText = block.isEdit || block.hasMarks || !drawings.length;
  const number = element("span", "number", figure(block.lines[0].number));
  number.title = `${doc.segmented ? "Sentence" : "Line"} ${block.lines[0].number}`;
  const body = element(
    "div",
    "",
    ...(needsText ? drawText(block, marks, view) : []),
    ...drawings,
    drawDifferences(block.listed, doc, view),
    drawAgreedLinks(block.agreed, doc, view),
  );
  return element("div", "line", number, body);
}

function drawPassages(doc, differences, view) {
  const blocks = blocksOf(doc);
  const lines = blocks.flatMap((block) => block.lines).sort((a, b) => a.start - b.start);
  const [classes, unplaced] = [[], []];
  for (const difference of differences) {
    const touched = blocksAt(lines, difference.focus);
    for (const block of touched) {
      block.hasDifference = true;
      block.hasMarks ||= difference.drawing === null;
    }
    const elsewhere = doc.shapes[difference.layer] === "class" ? classes : unplaced;
    (touched[0]?.listed ?? elsewhere).push(difference);
  }
  for (const link of doc.agreedLinks.map(readDifference)) {
    const isWanted = view.showsAgreed(link.layer, link.sides[0].label);
    if (isWanted) blocksAt(lines, link.focus)[0]?.agreed.push(link);
  }
  const showsEdits = !view.isFiltered && doc.edits > 0;
  const isPlain = differences.length === classes.length && !showsEdits;
  const showsAll = doc.layer === "entities" && (view.whole || isPlain);
  const shown = blocks.filter((b) => showsAll || b.hasDifference || (showsEdits && b.isEdit));
  const marks = marksOf(doc, differences, view);
  const list = element("div");
  const size = doc.drawings.length ? TREES_AT_ONCE : BLOCKS_AT_ONCE;
  const more = inBatches(list, shown, size, (block) => drawBlock(block, doc, marks, view));
  const parts = [drawDifferences(classes, doc, view), list, more];
  if (!unplaced.length) return parts;
  const heading = element("h4", "", "With no place in this text");
  return [...parts, heading, drawDifferences(unplaced, doc, view)];
}

function omission(doc) {
  const parts =
    { labels: "rows", brackets: "trees" }[doc.layer] ?? (doc.segmented ? "sentences" : "passages");
  const cut = doc.edits - doc.passages.filter(([, , isEdit]) => isEdit).length;
  const notes = [
    doc.isExcerpt && !doc.isNew ? `Only the ${parts} that differ are in this page.` : "",
    cut ? `Left out: ${counted(cut, doc.isNew ? "more sentence" : "more edited sentence")}.` : "",
  ];
  return notes.join(" ").trim();
}

function extent(doc, shown, view) {
  if (doc.isNew) return "new, and not scored";
  const part = shown < doc.count ? `${figure(shown)} of ` : "";
  const edits = doc.edits ? `; the text differs in ${counted(doc.edits, "sentence")}` : "";
  const gone = view.isChange ? "removed; " : `not in ${view.sides[1]}; `;
  return `${doc.isGone ? gone : ""}${part}${counted(doc.count, "difference")}${edits}`;
}

/** A folded card, which is drawn when it is first opened. */
function drawDocument(doc, view, isOpen) {
  const differences = doc.differences.filter(view.matches).map(readDifference);
  const count = element("span", "", extent(doc, differences.length, view));
  const summary = element("summary", "", element("h3", "", bdi(doc.title)), " ", count);
  const card = element("details", "card document", summary);
  function fill() {
    if (card.children.length > 1) return;
    const draw = doc.layer === "labels" ? drawRows : drawPassages;
    card.append(...draw(doc, differences, view), element("p", "note", omission(doc)));
  }
  card.addEventListener("toggle", fill);
  card.open = isOpen;
  if (isOpen) fill();
  return card;
}
