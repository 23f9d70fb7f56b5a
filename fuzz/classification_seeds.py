"""Texts with classes or slots, a line at a time and in nested JSON."""

_TEXTS = [f"the {'very ' * (n % 6)}slow ferry {n} came in\n" for n in range(21)]

LINES = [
    "__label__late __label__sea the ferry came in\n__label__early so did the bus\n",
    "".join(f"{n % 3 // 2} {text}" for n, text in enumerate(_TEXTS)),
    "go to Port Elsin\tO O B-city I-city\nis it cold\tO O O\n",
    "go to Varn EOS\tO O B-city travel\nis it cold here EOS\tO O O O weather\n",
    "go/O to/O Varn/B-city\nis/O it/O cold/O\n",
    "The/DT ferry/NN is/VBZ late/JJ\n",
    "Go to Varn####Go=O to=O Varn=T-POS####Go=S to=O Varn=O\n",
    '7\t"The <e1>ferry</e1> left <e2>Varn</e2>."\nOrigin(e1,e2)\nComment:\n\n' * 3,
]

# Columns whose headings do not say that they hold classes.
UNNAMED_TABLES = [
    "post,verdict\n" + "".join(f"{text.strip()},{n % 2}\n" for n, text in enumerate(_TEXTS)),
    "".join(f'{n}|the "{text.strip()}|{"ab"[n % 2]}\n' for n, text in enumerate(_TEXTS)),
    ',text,label\n0,"it is \\"late\\", she said",bad\n1,it came,good\n',
]
UNNAMED_RECORDS = "".join(
    f'{{"post": "{text.strip()}", "verdict": {n % 2}}}\n' for n, text in enumerate(_TEXTS)
)

LABELS = {"d_text.txt": "".join(_TEXTS[:4]), "d_labels.txt": "0\n1\n0\n0\n"}
CLASSES = {"d.pos": "".join(_TEXTS[:3]), "d.neg": "".join(_TEXTS[3:6])}

NESTED = [
    '{"text": "to Varn", "label": {"city": {"Varn": [[3, 6]]}}}\n{"text": "no", "label": {}}\n',
    '[{"text": "to Varn", "intents": ["go"], "slots": {"city": {"text": "Varn", "span": [3, 7]}}}]',
    '{"name": "d", "sentences": [{"text": "to Varn", "intent": "go", "entities": '
    '[{"entity": "city", "start": 1, "stop": 1, "text": "Varn"}]}]}',
    '{"data": [{"title": "d", "paragraphs": [{"context": "to Varn", "qas": [{"question": "Where?", '
    '"answers": [{"answer_start": 3, "text": "Varn"}]}]}]}]}',
    '{"train": [' + ", ".join(f'["when does bus {n} leave", "time"]' for n in range(6)) + "]}",
    '{"P1": [{"tokens": ["Ana", "&", "Bo"], "h": ["Ana", "Q1", [[0]]], "t": ["Bo", "Q2", [[2]]]}]}',
    '{"a": {"text": "to Varn", "spans": [[3, 7, "city"]]}, "b": {"text": "no", "spans": []}}',
]
