"""Every kind of figure, as a file."""

import io
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest
from PIL import Image
from pydantic import TypeAdapter

import sclang
from sclang.figures import lettering
from sclang.figures.drawing import draw, lay_out
from sclang.figures.exhibits import Exhibit
from tests.figures.studies import (
    HOSTILE,
    figures,
    group_design,
    people,
    review,
    single_case,
    staggered,
)
from tests.running import ROOT, SPECS
from tests.shared import SHARED, needs_shared

pytestmark = pytest.mark.filterwarnings("error")
FORMATS = ("svg", "png", "pdf")


@cache
def hostile():
    """Figures of every kind, with awkward labels wherever a user can put one."""
    long = "A $column$ with a name that is far longer than any axis could be " * 3 + "山田"
    pooled = """recording event_count(scale = count)
        estimate r = log_response_ratio(); estimate p = pool(r)"""
    rest = f"""{pooled}; times {{ A = 5; B = 6 }}; estimate g = bc_smd(MB3)
        sensitivity c = r over confidence in [0.9, 0.99]"""
    table = staggered(HOSTILE)
    table["phase"] = [long if own == "B" else own for own in table["phase"]]
    papers = review([*HOSTILE[2:5], "山本", "../Up", "up"], cases=2)
    named = people() | {long: people()["score"], HOSTILE[1]: people()["y"]}
    groups = f"outcome = `{HOSTILE[1]}`; group = group; pretest = `{long}`"
    runs = [
        single_case("multiple_baseline", table, rest, treatment=f'"{long}"'),
        single_case("multiple_baseline", papers, pooled, "study = paper"),
        group_design("randomized", groups, "moderation()", named),
        group_design(
            "observational", groups, "average_effect(adjust = weighting) given ignorability", named
        ),
        group_design(
            "discontinuity(cutoff = 50, treated = below)",
            f"outcome = jumping; running = `{long}`; exposure = took",
            "effect_at_cutoff() given continuity, monotonicity",
            named,
        ),
        figures(
            "study s { power p = multisite_trial(sites = 9, per_site = 8, effect = 1) "
            "over sites in 4..30, effect in 0.1..0.8 step 0.1 }"
        ),
    ]
    return [tuple(exhibits.values()) for _, exhibits in runs]


def one_of_each():
    return list({own.plot.kind: own for run in hostile() for own in reversed(run)}.values())


def box_of(text):
    width = lettering.width(text.words, text.size, text.bold)
    start = -width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    rise, fall = 0.75 * text.size, 0.2 * text.size
    if text.upright:
        return text.x - rise, text.y - start - width, text.x + fall, text.y - start
    return text.x + start, text.y - rise, text.x + start + width, text.y + fall


def assert_legible(exhibit):
    """No text leaves the sheet or touches other text, and the sheet fits a page."""
    for outlined in (False, True):
        sheet = lay_out(exhibit.plot, outlined)
        assert sheet.height <= 730, exhibit.name
        boxes = [(box_of(text), text.words) for text in sheet.texts]
        for (left, top, right, bottom), words in boxes:
            assert min(left, top, sheet.width - right, sheet.height - bottom) >= 0, words
        for (a, first), (b, second) in combinations(boxes, 2):
            apart = a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
            assert apart, (exhibit.name, first, second)


def test_awkward_labels_fit():
    assert len(one_of_each()) == 5
    for run in hostile():
        for exhibit in run:
            assert_legible(exhibit)


@needs_shared
def test_the_figures_of_published_studies_are_legible():
    folders = ("as_saved", "design_comparable", "measurement_comparable", "group_designs")
    specs = [spec for own in folders for spec in (SHARED / "conformance" / own).glob("[!e]*.sc")]
    exhibits = [own for spec in specs for own in sclang.load(spec).run().record.exhibits]
    assert len(exhibits) > 100
    for exhibit in exhibits:
        assert_legible(exhibit)


def test_names_are_distinct_and_safe():
    for run in hostile():
        names = [exhibit.name for exhibit in run]
        assert len(set(names)) == len(names)
        assert all(re.fullmatch(r"[a-z][a-z0-9_-]{1,150}", name) for name in names)


def test_exhibits_survive_json():
    adapter = TypeAdapter(tuple[Exhibit, ...])
    for run in hostile():
        assert adapter.validate_json(adapter.dump_json(run)) == run


def test_labels_stay_text_in_an_svg():
    forest = next(own for own in hostile()[0] if own.name == "s-r-forest")
    root = ElementTree.fromstring(draw(forest, "svg"))
    assert {own.tag.partition("}")[2] for own in root.iter()} <= {
        "svg",
        "g",
        "defs",
        "path",
        "use",
        "text",
    }
    words = " ".join(own.text for own in root.iter() if own.tag.endswith("text"))
    assert all(HOSTILE[at] in words for at in (0, 1, 4, 5, 6))
    assert "end in 7" in words and "\x07" not in words and "\u202e" not in words


def test_a_letter_that_no_font_has_is_spelled_out():
    assert lettering.drawable("é\U00030000") == "é[U+30000]"


def test_svgs_can_share_a_page():
    seen = []
    for exhibit in hostile()[0]:
        markup = draw(exhibit, "svg").decode()
        ids = re.findall(r' id="([^"]+)"', markup)
        assert markup.startswith("<svg") and "<style" not in markup
        assert set(re.findall(r'href="#([^"]+)"', markup)) <= set(ids)
        seen += ids
    assert len(set(seen)) == len(seen) > 0


def test_files_are_the_same_whatever_the_thread_or_the_settings(capfd, caplog):
    jobs = [(exhibit, format) for exhibit in one_of_each() for format in FORMATS]
    before = dict(matplotlib.rcParams.copy())
    first = [draw(*job) for job in jobs]
    assert dict(matplotlib.rcParams.copy()) == before
    odd = {"font.family": "serif", "font.size": 30, "text.usetex": True, "lines.linewidth": 9}
    lettering.outline.cache_clear()
    with matplotlib.rc_context(odd | {"figure.autolayout": True}), ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda job: draw(*job), jobs)) == first
    assert capfd.readouterr() == ("", "") and not caplog.records


def test_png_and_pdf_are_as_journals_ask():
    exhibit = hostile()[0][0]
    image = Image.open(io.BytesIO(draw(exhibit, "png")))
    assert (image.mode, image.width, image.getextrema()) == ("L", 1950, (0, 255))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    pdf = draw(exhibit, "pdf")
    assert pdf.startswith(b"%PDF") and b"Type3" not in pdf and b"CreationDate" not in pdf


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="svg, png or pdf"):
        draw(hostile()[0][0], "gif")


def test_figures_cost_nothing_until_they_are_wanted():
    script = f"""
import sys, sclang
results = sclang.load({str(SPECS / "multiple_baseline.sc")!r}).run()
results.to_text()
assert not [name for name in sys.modules if "exhibit" in name]
exhibits = results.record.exhibits
assert "matplotlib" not in sys.modules
from sclang.figures.drawing import draw
assert all(draw(exhibits[0], format) for format in {FORMATS})
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
