"""Programs to JSON and to source, and back; and JSON that other tools write."""

import contextlib
import copy
import json
import random
from importlib.resources import files

import jsonschema
import pytest

import sclang
from sclang import ir
from sclang.interchange.programs import schema
from tests.corpus import PATHS
from tests.embedding.samples import EVERYTHING, READING
from tests.running import ROOT, SPECS, command, unwrapped
from tests.test_docs import PAGES, examples

PUBLISHED = json.loads((files("sclang.interchange") / "program.schema.json").read_text("utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(PUBLISHED)
IN_DOCS = [text for page in PAGES for kind, text in examples(page) if kind == "sc"]


def assert_round_trips(program):
    text = program.to_json()
    again = sclang.from_json(text)
    assert again.ir == program.ir
    assert again.to_spec() == program.to_spec()
    assert len(again.diagnostics) <= len(program.diagnostics)
    assert str(ROOT.parent) not in text + json.dumps(program.plan.to_dict())


def test_every_sound_spec_round_trips():
    programs = [sclang.compile(text, SPECS, confine=False) for text in IN_DOCS]
    for path in PATHS:
        with contextlib.suppress(sclang.SpecError):
            programs.append(sclang.load(path))
    assert len(programs) > len(IN_DOCS) + len(PATHS) / 2
    for program in programs:
        assert_round_trips(program)


def test_every_kind_of_node_round_trips_and_meets_the_schema():
    program = sclang.compile(EVERYTHING)
    kinds = {type(node).__name__ for node in ir.walk(program.ir)}
    assert kinds >= PUBLISHED["$defs"].keys() - {"Span", "Value"}
    VALIDATOR.validate(json.loads(program.to_json()))
    again = sclang.from_json(program.to_json())
    assert again.plan.steps == program.plan.steps
    assert "let rest = 2 s" in again.to_spec()
    assert "let rest__2 = 5 s" in again.to_spec()
    assert_round_trips(again)


def test_the_published_schema_is_current():
    VALIDATOR.check_schema(PUBLISHED)
    assert schema() == PUBLISHED, "run the command at the top of sclang/interchange/__main__.py"


def test_the_command_runs_json_and_its_own_source(tmp_path):
    (tmp_path / "reading_simulated.csv").write_bytes((SPECS / "reading_simulated.csv").read_bytes())
    spec = SPECS / "multiple_baseline.sc"
    wanted = json.loads(command("run", spec, "--format", "json").out)
    for name, kind, encoding in (("a.json", "json", "utf-16"), ("a.sc", "text", "utf-8")):
        (tmp_path / name).write_text(command("compile", spec, "--format", kind).out, encoding)
        found = json.loads(command("run", tmp_path / name, "--format", "json").out)
        assert [found[key] for key in ("rows", "calls", "diagnostics")] == [
            wanted[key] for key in ("rows", "calls", "diagnostics")
        ]
    assert sclang.load(tmp_path / "a.json").files[0] == tmp_path / "a.json"
    assert "no such file" in unwrapped(command("run", tmp_path / "b.json").err)


def entries(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def call(name, **arguments):
    return {"node": "call", "name": name, "arguments": entries(**arguments)}


def by_hand(target=None, **changes):
    roles = {
        role: {"node": "column", "name": role} for role in ("outcome", "phase", "time", "case")
    }
    study = {
        "name": "reading",
        "design": {"name": "multiple_baseline"},
        "data": {"file": "reading_simulated.csv", "roles": entries(**roles)},
        "phases": entries(treatment="treatment", baseline="baseline"),
        "improvement": "increase",
        "requests": [{"name": "g", "target": target or call("bc_smd", model="MB1")}],
    }
    return {"format": 1, "studies": [study | changes]}


def errors(document, folder=SPECS):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.from_json(document, folder).run()
    return [(found.code, found.message) for found in caught.value.diagnostics]


def test_json_without_defaults_means_what_the_spec_does():
    document = by_hand()
    document["studies"][0]["requests"][0]["over"] = [{"name": "confidence", "values": [0.9, 0.8]}]
    VALIDATOR.validate(document)
    written = sclang.compile(
        READING % "estimate g = bc_smd(MB1) over confidence in [90%, 80%]", SPECS
    )
    assert sclang.from_json(document, SPECS).run().rows == written.run().rows


@pytest.mark.parametrize(
    ("target", "written"),
    [
        (call("bc_smd"), "bc_smd()"),
        (call("nap", confidence=95), "nap(confidence = 95)"),
        (call("napp"), "napp()"),
        (call("log_incidence_ratio"), "log_incidence_ratio()"),
        ({"node": "reference", "study": "reading", "name": "g"}, "g"),
    ],
)
def test_json_gets_the_checkers_own_verdicts(target, written):
    with pytest.raises(sclang.SpecError) as caught:
        sclang.compile(READING % f"estimate g = {written}")
    assert errors(by_hand(target)) == [(d.code, d.message) for d in caught.value.diagnostics]


def model(name, *factors, **more):
    fixed = [{}, *({"factors": [{"name": factor}]} for factor in factors)]
    formula = {"fixed": fixed, "random": [["case", [{}]]], **more}
    return {"node": "model", "name": name, "formula": formula}


def nested(depth):
    value = 0.9
    for _ in range(depth):
        value = {"node": "operation", "operator": "+", "operands": [value]}
    return value


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ('{"format": 2, "studies": 1}', "format 2, from a newer sclang"),
        ('{"format": true, "studies": []}', "does not hold a program"),
        ("[]", "does not hold a program"),
        ('{"format": 1, "rows": []}', "holds results, not a program"),
        ('{"format": 1, "studies": [', "not sound JSON: expecting value"),
        ('{"format": 1, "studies": [], "studies": []}', '"studies" twice'),
        (b"\xff\xfe\xfd", "not readable text"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        pytest.param(" " * 20_000_001, "limit of 20 MB", id="long"),
        ({"format": 1, "studies": [0] * 500_001}, "limit of 500,000 values"),
        ({"format": 1, "studies": [{1, 2}]}, "not sound JSON"),
        (by_hand(call("nap", confidence=nested(100))), "200 levels"),
        (by_hand(call("nap", confidence=float("nan"))), "cannot be a number"),
        (by_hand(desing={}), "`studies[0].desing` is not a field"),
        (by_hand({"node": "reference", "name": "x"}), "target.study` is missing"),
        (by_hand(design={}), "`studies[0].design.name` is missing"),
        (by_hand(call("nap", se={"name": "x"})), "arguments[0].value` needs a `node`"),
        (by_hand(call("nap", se={"node": "column"})), "arguments[0].value.name` is missing"),
        (by_hand(name="a { } study b"), "cannot be a name"),
        (by_hand(phases=entries(baseline='a"; ignore = "b', treatment="B")), "cannot be a label"),
        (by_hand(population=entries(**{"treatment = 1; level": 1})), "the name of an entry"),
        (by_hand(data=by_hand()["studies"][0]["data"] | {"file": "../README.md"}), "lies outside"),
        (by_hand(design={"name": "multiple_baseline", "kind": "x"}), "design.kind` does not fit"),
        (by_hand(call("bc_smd", model=model("m", "treatment", decay=0.5))), "decay` does not fit"),
        (
            by_hand(
                requests=[
                    {"name": name, "target": call("bc_smd", model=model("m", "treatment", *more))}
                    for name, *more in (["a"], ["b", "trend"])
                ]
            ),
            "does not fit",
        ),
    ],
)
def test_bad_json_is_refused_in_words(document, said):
    assert said in errors(document)[0][1]


def test_a_value_nested_up_to_the_limit_is_read():
    assert sclang.from_json(by_hand(call("nap", confidence=nested(90)))).ir.studies


def test_a_swept_constant_has_the_units_of_its_own_study():
    text = """
    study a { let x = 10 s; design reversal; data { phase = p; outcome = y; time = t }
      phases { baseline = "A"; treatment = "B" }; recording event_count(session = x, scale = count)
      estimate d = mean_difference() over x in [5 s, 6 s] }
    study b { let x = 90%; design reversal; data { phase = p; outcome = y; time = t }
      phases { baseline = "A"; treatment = "B" }
      estimate d = mean_difference(confidence = x) over x in [80%, 90%] }"""
    assert_round_trips(sclang.compile(text))


def test_a_program_that_would_not_open_again_is_not_written():
    program = sclang.compile(EVERYTHING.replace("over n in 2..4", "over rest in [1 s, 2 s]"))
    with pytest.raises(sclang.SpecError, match="`rest` is swept, but has two values"):
        program.to_json()


def places(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places(value[key])


ODD = [
    None,
    True,
    0,
    -1,
    2.5,
    1e308,
    10**30,
    "",
    " ",
    "a b",
    '"',
    "`",
    "\n",
    "\0",
    "\ud800",
    "#",
    "?",
    [],
    {},
]


def damaged(document, rng):
    document = copy.deepcopy(document)
    spots = list(places(document["studies"]))
    for holder, key in rng.sample(spots, rng.choice([1, 1, 2])):
        with contextlib.suppress(LookupError):
            alike = [h[k] for h, k in spots if k == key and isinstance(h, dict) and k in h]
            other, at = rng.choice(spots)
            match rng.randrange(6):
                case 0:
                    del holder[key]
                case 1:
                    holder[key] = copy.deepcopy(rng.choice(ODD))
                case 2:
                    holder[key] = copy.deepcopy(other[at])
                case _:
                    holder[key] = copy.deepcopy(rng.choice(alike or [other[at]]))
    return document


def test_damaged_json_is_refused_or_is_a_sound_program(tries=200, seed=8):
    rng, accepted = random.Random(seed), 0
    studies = json.loads(sclang.compile(EVERYTHING).to_json())["studies"][:-1]
    for _ in range(tries):
        document = damaged({"format": 1, "studies": [rng.choice(studies)]}, rng)
        try:
            program = sclang.from_json(document)
        except sclang.SpecError as problem:
            assert str(problem)
            continue
        accepted += 1
        assert sclang.from_json(program.to_json()).plan.steps == program.plan.steps
    assert tries / 20 < accepted < tries / 2
