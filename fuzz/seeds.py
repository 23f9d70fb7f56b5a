"""Well-formed inputs to start from, with the features that examples/ leaves out."""

from pathlib import Path

_EXAMPLES = Path(__file__).parent.parent / "examples"


def example(name: str) -> str:
    return (_EXAMPLES / name).read_text("utf-8")


def examples(*patterns: str) -> list[str]:
    paths = [path for pattern in patterns for path in sorted(_EXAMPLES.glob(pattern))]
    return [path.read_text("utf-8") for path in paths]


TEXT = "Ana met Bo in Oslo.\nThen Bo 🙂 greeted Zoë.\n"

STANDOFF = """\
T1\tPER 0 3\tAna
T2\tPER 8 10\tBo
T3\tLOC 14 18\tOslo
T4\tMeet 4 7\tmet
T5\tGreet 30 37\tgreeted
T6\tPER 25 27;38 41\tBo Zoë
R1\tKnows Arg1:T1 Arg2:T2
R2\tIn Arg1:T1 Arg2:T3
E1\tMeet:T4 Who:T1 Who2:T2 Where:T3
E2\tGreet:T5 Who:T1 Cause:E1
A1\tMood T1 Glad
M1\tPast E1
N1\tReference T3 Geo:3143244\tOslo
*\tSame T2 T6
#1\tAnnotatorNotes T1\ta note
"""

CONF = """\
# A comment
[entities]
!Being
\tPER
\tPET
-----
LOC|Place\t<NORM>:Geo
[relations]
<WHO>=PER|PET
Knows\tArg1:<WHO>, Arg2:<WHO>, <REL-TYPE>:symmetric
Same\tArg1:PER, Arg2:PER, <REL-TYPE>:symmetric-transitive
In\tArg1:Being, Arg2:LOC
<OVERLAP>\tArg1:PER, Arg2:LOC, <OVL-TYPE>:contain|equal
[events]
Meet\tWho{1-2}:PER, Where?:LOC, Cause*:<EVENT>
\tGreet\t<INHERIT>, How?:<ENTITY>
[attributes]
Mood\tArg:PER, Value:Glad|Sad
Past\tArg:<EVENT>
"""

COLUMNS = [
    "-DOCSTART- -X- O O\n\nAna NNP B-NP B-PER\nmet VBD B-VP O\nBo NNP B-NP I-PER\n\n",
    "# id = 1\n1\tAna\tS-PER\n2\tin\tO\n3\tNew\tB-LOC\n4\tYork\tE-LOC\n",
    "token,tag\r\nAna,U-PER\r\n东,B-LOC\r\n京,L-LOC\r\n",
]

DIALECTS = [
    "TOKEN\tCOARSE\tNESTED\tMISC\nBank\tB-org\tO\t_\nof\tI-org\tO\t_\nVarn\tI-org\tB-loc\t_\n",
    "Ana\tPER\nmet\tO\nthe\tO\nBo\tPER\n.\tO\n\n",
    "; Ana Ruiz ran\n1\tAna\tname=B-PER\n2\tRuiz\tname=I\n3\tran\tname=0\n",
    'sentence_id,word,tag\n1,Ana,B-PER\n1,",",O\n2,Oslo,B-Place name\n',
    "The DET\nferry NOUN\nis AUX\nlate ADJ\nagain ADV\n\n" * 12,
    "Varn\tB-ORG\tB-LOC\nFerries\tI-ORG\nsail\tO\t# checked\n.\tO\nOn\tO\n\n",
    "Varn B-ORG|B-LOC\nFerries I-ORG\nsail O\n\n" * 20,
    "said O\nGo B-SAY\n\nnow L-SAY\n\n" * 20,
    '1\t"Ana"\t"B-PER"\n2\t"\\""\t"O"\n',
    "渡\tB\n口\tE\n了\tS\n\n" * 9,
]

TABLES = [
    "bad;'Too salty; it''s a shame'\ngood;Kind and quick\n",
    "Title\n\nID;Label\n1;praise\n",
    "id,topic,text,label\n1,food,Too salty by far,bad|food\n2,staff,Kind and quick,good\n",
    'id,text,label\n1,Ana ran,"[{""start"": 0, ""end"": 3, ""labels"": [""PER""]}]"\n',
]

OTHER_RECORDS = [
    '{"tokens": ["Ana", "met", "Bo"], "entities": [{"start": 0, "end": 1, "type": "PER"}, '
    '{"start": 2, "end": 3, "type": "PER"}], '
    '"relations": [{"head": 0, "tail": 1, "type": "knows"}]}\n',
    '{"doc_key": "d", "sentences": [["Ana", "ran"], ["Bo", "sat"]], "ner": [[[0, 0, "PER"]], [[2, '
    '2, "PER"]]], "relations": [[], [[2, 2, 0, 0, "knows"]]]}\n',
    '{"title": "d", "sents": [["Ana", "met", "Bo"]], "vertexSet": [[{"name": "Ana", "sent_id": 0, '
    '"pos": [0, 1], "type": "PER"}], [{"name": "Bo", "sent_id": 0, "pos": [2, 3], "type": '
    '"PER"}]], "labels": [{"h": 0, "t": 1, "r": "knows"}]}\n',
    '{"id": 1, "text": "Too salty", "label": ["bad", "food"]}\n',
    '{"classes": ["PER"], "annotations": [["Ana ran", {"entities": [[0, 3, "PER"]]}]]}\n',
    '{"text": "到了渡口", "tokens": ["到了", "渡口"], "entities": [{"span": [1, 2], "type": "LOC", '
    '"text": "渡口"}]}\n',
]

PUBANNOTATION = """\
{"sourcedb": "d", "sourceid": "1", "divid": 0, "text": "Ana met Bo in Oslo.",
"denotations": [{"id": "T1", "span": {"begin": 0, "end": 3}, "obj": "PER"},
{"id": "T2", "span": [{"begin": 8, "end": 10}, {"begin": 14, "end": 18}], "obj": "PER"},
{"id": "T3", "span": {"begin": 4, "end": 7}, "obj": "_FRAGMENT"}],
"relations": [{"id": "R1", "subj": "T1", "pred": "knows", "obj": "T2"},
{"id": "R2", "subj": "T2", "pred": "_lexicallyChainedTo", "obj": "T3"}],
"attributes": [{"id": "A1", "subj": "T1", "pred": "mood", "obj": true}],
"modifications": [{"id": "M1", "pred": "Negation", "obj": "R1"}]}
"""

TRACKS = """\
[{"text": "Ana met Bo.", "tracks": [
{"project": "a", "denotations": [{"id": "T1", "span": {"begin": 0, "end": 3}, "obj": "PER"}]},
{"project": "b", "denotations": [{"id": "T1", "span": {"begin": 8, "end": 10}, "obj": "PER"}]}]}]
"""

SPAN_RECORDS = [
    '{"id": 1, "text": "Ana met Bo.", "label": [[0, 3, "PER"], [8, 10, "PER"]]}\n',
    '{"text": "Ana met", "_annotator_id": "a", "answer": "reject", "_input_hash": 1, "tokens": '
    '[{"text": "Ana", "start": 0, "end": 3, "id": 0}, {"text": "met", "start": 4, "end": 7, '
    '"id": 1}], "spans": [{"start": 0, "end": 3, "token_start": 0, "token_end": 0, "label": '
    '"PER"}], "relations": [{"head": 0, "child": 1, "label": "does"}]}\n',
]

TASKS = [
    '[{"id": 1, "text": "🙂 Ana", "annotator": 1, "label": [{"start": 3, "end": 6, "text": "Ana", '
    '"labels": ["PER"]}]}]',
    '[{"data": {"text": "Ana"}, "predictions": [{"model_version": "a", "result": [{"id": "r", '
    '"type": "labels", "value": {"start": 0, "end": 3, "labels": ["PER"]}}, {"id": "r", "type": '
    '"choices", "from_name": "mood", "value": {"start": 0, "end": 3, "choices": ["glad"]}}, '
    '{"type": "relation", "from_id": "r", "to_id": "r", "direction": "bi", "labels": ["is"]}]}]}]',
]

INLINE = """\
<?xml version="1.0"?>
<!DOCTYPE articles [<!ELEMENT articles ANY><!ENTITY % p "x"><!ENTITY e "a &#233; b">]>
<articles xmlns:n="urn:n"><!-- c --><article id="A1">A <d certainty="positive">dry <a>&e;</a></d>
<![CDATA[<]]><?pi x?><n:a/> &amp; more.</article></articles>
"""

SETTINGS = [
    """\
exclude = ["old/*", "x.ann"]
encoding = "utf-8"
types = ["PER", "LOC"]
fail-on = "all"
rules = { duplicate-annotation = "off" }
[corpus.gold]
paths = ["gold"]
splits = { train = "gold", test = "system" }
[corpus.model]
paths = ["sys*/*.ann"]
baseline = "gold"
conf = "annotation.conf"
span-match = "soft"
soft-chars = 3
type-weight = { "PER:LOC" = 0.5 }
layers = ["entities", "events"]
min-f1 = 0.5
label.PER = { min-recall = "90%" }
""",
    """\
[tool.annogate]
paths = "system"
baseline = "gold"
train = "gold"
partial = true
similarity = 0.75
labels = "PER,LOC"
delimiter = "tab"
min-document-f1 = 1
guideline.names = { labels = "PER", require = '^\\p{Lu}', forbid = "(?i)^the ", level = "warning" }
guideline.moods = { needs-attribute = "Mood", message = "Say how they feel." }
""",
]

RUBY_BLOCKS = [
    "study_type != reference_type ? (study_type == 'it\\'s' ? 0.25 : 0.5) : 1.0",
    'if study_type == reference_type # same\n1\nelsif study_type == "a" && reference_type == '
    "'b' || study_type == 'b' then 0.5; else 0 end",
]

CHARACTER_IOB = (
    "%\n咳\tB-d mod=positive\t咳\tB-d mod=negative\n嗽\tI-d mod=positive\t嗽\tO\n"
    "と\tO\tと\tI-a\n%\n肺\tB-a\t肺\tB-a/I-m-key\n"
)

TIMEML = """\
<doc kind="news"><p>Ana <EVENT eid="e1" class="ACT">left</EVENT> on <TIME tid="t1" value="2001-02"
anchor="e1">Monday</TIME>.</p><LINK from="e1" to="t1" type="DURING"/></doc>
"""

WEBANNO = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.lexmorph.type.pos.POS|PosValue
#T_SP=webanno.custom.Span|ROLE_webanno.custom.Span:a_L|uima.tcas.Annotation|label|note
#T_CH=webanno.custom.Link|referenceRelation|referenceType
#T_RL=webanno.custom.Rel|label|BT_webanno.custom.Span


#Sentence.id=s1
#Text=🙂Ana met
#Text=her\\_
1-1\t0-5\t🙂Ana\tNNP\t*[1]|*[2]\t*|*\tA[1]|B[2]\tsure[2]\tsame->1-1\tname[1]\t_\t_
1-1.1\t2-5\tAna\t_\t_\t_\tPER\t*\t_\t_\t_\t_
1-2\t6-9\tmet\tVBD\twho;what[2]\t1-1.1;1-1[1]\tB[2]\tsure[2]\t_\t_\tin|of\t1-1[1_2]|1-1.1[0_2]
1-3\t10-14\ther\\_\tPRP\t_\t_\t_\t_\t*->1-2\tpron[1]\t_\t_
"""

BIOC = """\
{"PubTator3": [{"id": "7", "passages": [{"offset": 0, "infons": {}, "sentences": [{"offset": 0,
"text": "Dès V9M gout", "annotations": [{"id": "1", "infons": {"type": "V", "identifier": "RS#:5",
"score": "0.5", "sure": "no"}, "text": "V9M", "locations": [{"offset": 5, "length": 3}]},
{"id": "2", "infons": {}, "locations": [{"offset": 0, "length": 1}, {"offset": 9, "length": 4}]}]}],
"relations": [{"id": "R", "infons": {"type": "A"}, "nodes": [{"refid": "1"}, {"refid": "2"}]}]}],
"relations": [{"infons": {"type": "B", "role1": {"identifier": "1"}, "role2": "Gene|2,3"}},
{"infons": {"novel": "No"}, "nodes": [{"refid": "R", "role": "x"}]}]}]}
"""
