"""The page, as a browser shows it."""

import re

import pytest

import sclang
from sclang.report.html import fragment, to_html
from tests.report.runs import RIGHT_TO_LEFT, SHOWN, example, hostile, simulated, study

A4_TEXT_WIDTH = 658


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def broken_links(page):
    return page.evaluate(
        """[...document.links].map(link => link.getAttribute("href"))
           .filter(to => to[0] != "#" || !document.getElementById(to.slice(1)))"""
    )


def plain(text):
    return " ".join(text.replace("`", "").split())


def test_the_page_has_every_part_in_order(show):
    results = example("multiple_baseline")
    page, record = show(to_html(results)), results.record
    headings = ["Study reading", "References", "Account of rows", "Spec", "Provenance"]
    assert page.locator("main h2").all_inner_texts() == headings
    g, words = results["reading.g"], record.descriptions["reading.g"]
    entry = plain(page.locator("article").first.inner_text())
    parts = [words.meaning, f"{g.estimate:.3f} {g.se:.3f}", *words.rests_on, words.methods]
    assert re.search(".*".join(re.escape(plain(part)) for part in parts), entry)
    assert set(words.references) <= set(page.locator("#references p").all_inner_texts())
    assert page.locator("pre").text_content() == record.provenance.specs[0].text
    assert record.provenance.data[0].sha256 in page.locator("#provenance").inner_text()
    drawn = page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
    assert drawn == len(record.exhibits) > 0
    assert not broken_links(page) and not page.locator("#messages").count()


def test_labels_stay_text(show):
    page = show(to_html(hostile()))
    assert set(page.locator("article tbody td:first-child").all_text_contents()) >= SHOWN
    assert not page.locator("script, iframe, [onerror], r").count()
    assert page.evaluate("[...document.images].every(image => image.naturalWidth)")
    assert "# </pre>" in page.locator("pre").inner_text()
    assert not broken_links(page) and not overflows(page)
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    assert not overflows(page)


def test_a_right_to_left_name_does_not_move_the_numbers_after_it(show):
    row = example("multiple_baseline").rows[0]._replace(notes=(f"For {RIGHT_TO_LEFT}, 3 `of` 8",))
    page = show(to_html(sclang.Results([row], (), {row.result: "f()"})))
    name, number = page.evaluate(
        """() => {
          const name = document.querySelector(".sc-remarks bdi"), after = new Range();
          after.setStart(name.nextSibling, 2), after.setEnd(name.nextSibling, 3);
          return [name.getBoundingClientRect().right, after.getBoundingClientRect().left];
        }"""
    )
    assert name < number


def test_a_failure_is_on_the_first_screen(show):
    results = sclang.compile(study() + study("lost")).run({"s": simulated("abc")}, strict=False)
    page = show(to_html(results))
    messages = page.locator("#messages")
    assert "The results are incomplete" in messages.inner_text()
    assert page.locator("#failed code").all_inner_texts() == ["lost.d = nap()"]
    assert plain(results.diagnostics[0].help) in plain(messages.inner_text())
    assert (box := messages.bounding_box())["y"] + box["height"] < 800


def test_a_review_of_126_studies_leads_with_the_pooled_result(show):
    names = [f"s{at}" for at in range(126)]
    text = "".join(study(name, results="estimate d = within_case_smd()") for name in names)
    text += "".join(f"let spare{at} = 1\n" for at in range(40))
    text += f"synthesis review {{ estimate all = pool([{'.d, '.join(names)}.d]) }}"
    results = sclang.compile(text).run(
        {name: simulated("ab", seed) for seed, name in enumerate(names)}
    )
    page = show(to_html(results))
    assert page.locator("main h2").first.inner_text() == "Pooled results"
    assert page.locator("#result-review\\.all").bounding_box()["y"] < 2 * 800
    assert len(page.locator("article .sc-call").first.inner_text()) < 300
    assert page.locator("nav .many a").all_inner_texts() == names
    assert page.locator(".sc-warning").count() == len(results.diagnostics) >= 40
    assert page.locator("main").inner_text().count(results.record.descriptions["s0.d"].methods) < 3
    assert not broken_links(page)


@pytest.mark.parametrize("name", ["reversal", "classroom_trial"])
def test_tables_fit_on_paper_and_the_page_on_a_phone(show, name):
    page = show(to_html(example(name), details=True))
    page.set_viewport_size({"width": 360, "height": 700})
    assert not overflows(page)
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 800})
    page.emulate_media(media="print")
    assert not overflows(page)


def test_a_fragment_styles_nothing_around_it(show):
    host = "<meta charset=utf-8><table><tr><td id=own>1</table><p id=after>2</p>"
    styles = """() => ["own", "after"].map(id => {
      const style = getComputedStyle(document.getElementById(id));
      return [...style].map(name => style.getPropertyValue(name)).join()})"""
    before = show(f"{host}<div></div>").evaluate(styles)
    page = show(host + fragment(hostile()) + "<p id=last>3</p>")
    assert page.evaluate(styles) == before
    assert page.locator("body > #last").count() == 1 and not page.locator("img, script").count()
    assert set(page.locator(".sclang td:first-child").all_text_contents()) >= SHOWN
    assert page.locator(".sc-error").count()


def test_a_notebook_shows_tables_without_working_out_the_record():
    results = sclang.compile(study()).run({"s": simulated("abc")})
    assert f"{results.rows[0].estimate:.3f}" in results._repr_html_()
    assert "record" not in vars(results)
