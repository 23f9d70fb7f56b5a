"""Files that are plainly not annotations, and those that may be but that no reader takes."""

import re
from collections import Counter

from annogate.paths import split_suffix

SUFFIXES_OF_ANYTHING = ("", ".txt")
"""Two files that share one of these need have nothing else in common."""

_CODE = (
    "py pyi pyc pyx ipynb sh bash bat ps1 pl pm r rmd rb js mjs ts jsx tsx java class jar scala kt "
    "c h cc cpp hpp cs go rs lua php swift m awk sed sql so dll dylib exe o a whl egg patch diff "
    "css scss less map"
)
_PROSE = "md markdown rst adoc tex bib bst sty cls pdf doc docx odt rtf ppt pptx html htm cff"
_SET_UP = "toml cfg ini yml yaml lock in mk cmake gradle properties jsonnet env log xsd xsl xslt"
_MEDIA = "png jpg jpeg gif svg ico webp bmp tif tiff eps ttf otf woff woff2 mp3 mp4 wav flac ogg"
_MODELS = (
    "bin pt pth ckpt safetensors onnx h5 hdf5 keras pb meta index tflite gguf npy npz joblib model "
    "vec emb vocab"
)
_SUFFIXES = frozenset(f".{s}" for s in f"{_CODE} {_PROSE} {_SET_UP} {_MEDIA} {_MODELS}".split())
_NAMES = re.compile(
    r"(?i)(readme|licen[cs]e|copying|notice|authors|citation|contributing|changelog|changes|"
    r"codeowners|makefile|dockerfile|jenkinsfile|pipfile)([-_.][a-z]{2,8})?(\.txt)?"
    r"|.*\.data-\d+-of-\d+|requirements.*\.txt|package(-lock)?\.json|pom\.xml|thumbs\.db"
)
_SPLIT_IN_A_LANGUAGE = re.compile(r"(train|dev|valid|test)\w*\.(cs|mk|pl|pt|so|ts)")
# Corpora are given these names too: a language's code, a model's input, a text's title.
_AMBIGUOUS = re.compile(
    r"(?i).*\.(cs|mk|pl|pt|so|ts|in|log|model|vocab|meta|index)|(changes|notice|authors|citation)\b.*"
)
_MARKED_LINE = r"[\t\[\]{}<>|=/_]|^-?\d\d?(?:\s|$)"
_MANY_WORDS = 300
"""More than there are labels in any corpus."""
_RESOURCE = r"(?i)vocab|merges|tokenizer|embed|glove|vectors?|lexicon|dict|gazett|stop_?words"
_CORPUS = r"(?i)(?<![a-z])(data_?set|corpus|treebank|annotated|labell?ed|labels|gold)(?![a-z])"

_REPORT = re.compile(
    r'\{\s*"version":\s*\d+,\s*"annogate":'
    r'|<\?xml[^>]*>\s*<testsuites name="annogate"'
    r"|#+ (\S+ )?annogate\b"
    r'|\{\s*"\$schema":[^,]*sarif[\s\S]{0,200}"name":\s*"annogate"'
    r'|\[\s*\{\s*"description":.*?,\s*"check_name":\s*"[a-z-]+",\s*"fingerprint":'
    r"|::(error|warning|notice) [^\n]*?title=annogate"
    r"|<!doctype html>[\s\S]{0,600}<title>annogate"
    r"|(comparison,layer,label,average|rank,candidate,layer),precision,recall,f1,"
    r"|corpus,split,counted,label,count\r"
)

_SEALED = {
    b"\0GITCRYPT\0": "it is encrypted by git-crypt",
    b"-----BEGIN PGP MESSAGE": "it is encrypted with PGP",
    b"age-encryption.org/": "it is encrypted with age",
    b"PK\3\4": "it is a zip archive",
    b"Obj\1": "it is in Avro",
    b"7z\xbc\xaf": "it is a 7z archive",
    b"Rar!\x1a": "it is a RAR archive",
    b"\x28\xb5\x2f\xfd": "it is compressed with zstd",
    b"\x1f\x8b": "it is compressed with gzip, and its name does not end in .gz",
}
_STANDOFF_XML = {
    rb"<xmi:XMI\b": "UIMA's XMI",
    rb"<knowtator-project\b|<annotations textSource=": "Knowtator's XML",
    rb"<GateDocument\b": "GATE's XML",
    rb"<(?:KAF|NAF)\b": "in KAF or NAF",
    rb"<aspect(?:Terms|Categories)>|<Opinions>|<sentence [^<>]*charOffset=": "standoff XML",
}
_TAR_MARK = slice(257, 262)


def is_named_as_other(path: str) -> bool:
    """A README, code, a picture or a model's weights."""
    name = path.rpartition("/")[2]
    if _SPLIT_IN_A_LANGUAGE.fullmatch(name):
        return False
    return split_suffix(name)[1] in _SUFFIXES or bool(_NAMES.fullmatch(name))


def is_named_ambiguously(path: str) -> bool:
    """It is named as something else, but its content may yet show it to be annotations."""
    return bool(_AMBIGUOUS.fullmatch(path.rpartition("/")[2]))


def is_named_as_resource(path: str) -> bool:
    """A vocabulary, a gazetteer or word vectors, which may well be larger than a corpus."""
    return bool(re.search(_RESOURCE, path))


def is_named_as_corpus(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(re.search(_CORPUS, name)) and not is_named_as_resource(name)


def is_plain_text(head: str) -> bool:
    """Whether each line is a word or a sentence, with no columns, markup or labels."""
    lines = [line.strip() for line in head.split("\n") if line.strip()]
    marked = sum(re.search(_MARKED_LINE, line) is not None for line in lines)
    if 5 * marked >= len(lines) or len(set(lines)) < min(len(lines) / 2, _MANY_WORDS):
        return False
    for mark in " ,;":
        count, rows = Counter(line.count(mark) for line in lines).most_common(1)[0]
        if count and 10 * rows > 9 * len(lines):
            return False
    return True


def is_report(head: bytes) -> bool:
    """Whether annogate wrote the file."""
    return bool(_REPORT.match(head.decode(errors="replace").removeprefix("\ufeff")))


def container(path: str, head: bytes) -> str | None:
    """What a file is, if annotations could be inside it where annogate does not look."""
    suffix = split_suffix(path)[1]
    if suffix in (".xlsx", ".xls", ".ods"):
        return "it is a spreadsheet"
    if head[_TAR_MARK] == b"ustar" or suffix in (".tar", ".tgz"):
        return "it is a tar archive"
    for root, name in _STANDOFF_XML.items() if b"<" in head[:1000] else ():
        if re.search(root, head[:1000]):
            return f"it is {name}"
    return next((cause for mark, cause in _SEALED.items() if head.startswith(mark)), None)
