"""The table of field names: what each tool calls each part of a record. Earlier names win.

A tool that only names things differently needs a line here, and no code.
"""

# A record

TEXT = ("text", "data", "full_text", "sentence", "content", "document", "input", "utterance")
OUTPUT_TEXT = TEXT[:4]
"""In system output, the later ones may hold a prompt or an answer."""

TOKENS = ("tokenized_text", "tokens", "words", "sentence", "sentences", "sents", "token")

SURE_ID = ("custom_id", "id")
ID = (*SURE_ID, "doc_key", "document_id", "doc_id", "orig_id", "example_id")
FILE = "File"
"""With no position beside it, the name of the file that holds the text."""
POSITION = ("Line", "Index")

ONLY_SPANS = ("spans", "entities", "ents")
"""Whatever these hold is meant as spans."""
SPANS = (
    "denotations",
    *ONLY_SPANS,
    "label",
    "labels",
    "annotations",
    "ner",
    "vertexSet",
    "extractions",
    "Entities",
    "entity_mentions",
    "mentions",
)
"""A field of any other name holds spans if its items have offsets and a label."""
NEVER_SPANS = frozenset(
    {
        *TOKENS,
        *("paragraphs", "sections", "segments", "events", "clusters", "options", "messages"),
        *("meta", "metadata", "Comments", "comments", "errors", "warnings", "drafts"),
        *("blocks", "tracks", "attributes", "modifications", "namespaces"),
    }
)

USUAL_CLASSES = ("label", "labels", "cats")
CLASSES = (
    *USUAL_CLASSES,
    "intent",
    "intents",
    "accept",
    "sentiment",
    "polarity",
    "stance",
    "emotion",
)
"""These are read beside spans too."""
ONLY_CLASSES = ("class", "classes", "category", "categories", "topic", "target", "relation")
CLASS_ENDINGS = ("_label", "_class", "decision", "verdict")
TELLING_CLASSES = (*USUAL_CLASSES, "gold_label", "intent", "intents", "sentiment", "relation")
"""Beside a text, one of these marks a file of annotations, and holds its main labels."""

ANSWERS = (
    "response.body.choices.0.message.content",
    "choices.0.message.content",
    "result.message.content.0.text",
    "message.content",
    "output",
    "response",
    "completion",
    "answer",
    "generated_text",
    "model_output",
    "llm_output",
    "raw_output",
    "generation",
    "reply",
)
"""Where a language model's answer is. Any other field that holds one is found by its content."""

ENVELOPES = (
    "rasa_nlu_data.common_examples",
    "results.documents",
    "ResultList",
    "annotations",
    "documents",
    "examples",
    "records",
    "results",
    "data",
    "predictions",
)
"""Where an object that has no text of its own lists its records."""

# A span

EDGES = (
    ("start", "end"),
    ("start_offset", "end_offset"),
    ("begin", "end"),
    ("start_pos", "end_pos"),
    ("start_position", "end_position"),
    ("start_char", "end_char"),
    ("char_start", "char_end"),
    ("start_index", "end_index"),
    ("start_idx", "end_idx"),
    ("startIndex", "endIndex"),
    ("startOffset", "endOffset"),
    ("BeginOffset", "EndOffset"),
    ("begin_offset", "end_offset"),
    ("start_byte", "limit_byte"),
    ("start_byte", "end_byte"),
    ("token_start", "token_end"),
    ("offset", "length"),
    ("start", "length"),
)
LENGTH = "length"
BYTE_START = "start_byte"
HOLDERS = ("span", "char_interval", "pos", "position", "offsets", "offset", "range")
"""These hold both edges, as a pair or as an object."""

LABEL = (
    "label",
    "entity_group",
    "entity_type",
    "extraction_class",
    "category",
    "type",
    "Type",
    "entity",
    "labels",
    "obj",
    "tag",
    "class",
    "entity_label",
)
QUOTE = ("text", "Text", "extraction_text", "entity_value", "quote", "mention", "surface")
LOOSE_QUOTE = ("word", "name", "value", "entity", "entity_name", "entity_text", "span", "phrase")
"""These may be decoded from pieces, or be a synonym, so they only stand in for lost offsets."""
CONFIDENCE = ("score", "Score", "confidence", "confidenceScore", "confidence_entity", "probability")

# What tells a tool

PUBANNOTATION = frozenset(
    {"denotations", "blocks", "tracks", "modifications", "sourcedb", "sourceid"}
)
PRODIGY = frozenset({"_input_hash", "_task_hash", "_annotator_id", "_session_id", "answer"})
REFUSED = ("reject", "ignore")
VERDICTS = ("accept", *REFUSED)
