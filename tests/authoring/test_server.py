"""`sclang lsp` as a subprocess, through a client with VS Code's capabilities."""

import sys
from pathlib import Path

import pytest
import pytest_lsp
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types as lsp

from sclang.authoring.server import completion, lookup
from sclang.authoring.server.outline import Outline
from tests.corpus import damaged_specs
from tests.running import SPECS

pytestmark = pytest.mark.asyncio(loop_scope="module")

SPEC = """use "common.sc"
study a {
  design multiple_baseline
  data "d.csv" { case = child; time = session; phase = stage; outcome = `words read` }
  phases { baseline = "A"; treatment = "B" }
  estimate g = bc_smd(mine, method = reml)
}
synthesis all { estimate pooled = pool([a.g]) }
"""
DATA = "child,session,stage,words read\n" + "".join(
    f"{child},{day},{'AB'[day > start]},{day % 3 + start}\n"
    for child, start in (("x", 3), ("y", 5), ("z", 7))
    for day in range(1, 11)
)


@pytest_lsp.fixture(
    scope="module",
    config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "sclang", "lsp"]),
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(lsp.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def opened(client, tmp_path):
    """Opens a spec in which `|` marks the cursor."""
    (tmp_path / "d.csv").write_text(DATA)
    (tmp_path / "common.sc").write_text(
        "\nmodel mine { fixed level + treatment; random level by case }"
    )
    document = lsp.TextDocumentIdentifier((tmp_path / "my spec.sc").as_uri())

    async def open_(old="", new=""):
        assert old in SPEC
        before, _, after = SPEC.replace(old, new, 1).partition("|")
        item = lsp.TextDocumentItem(document.uri, "sclang", 1, before + after)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        column = len(before.rpartition("\n")[2])
        return {"text_document": document, "position": lsp.Position(before.count("\n"), column)}

    return open_


async def test_diagnostics_follow_the_text(client, opened):
    uri = (await opened('"A"; treatment', '"\U0001f600"; tratment'))["text_document"].uri
    (found,) = client.diagnostics[uri]
    assert "did you mean `treatment`" in found.message
    assert found.range == lsp.Range(lsp.Position(4, 28), lsp.Position(4, 36))  # In UTF-16.
    change = lsp.TextDocumentContentChangeWholeDocument(SPEC.replace("\n", "\r\n"))
    client.text_document_did_change(
        lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(2, uri), [change])
    )
    await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    assert not client.diagnostics[uri]


async def test_the_data_are_checked_on_opening(client, opened):
    uri = (await opened("= session", "= sesion"))["text_document"].uri
    (found,) = client.diagnostics[uri]
    assert found.range.start.line == 3 and "`session`" in found.message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("bc_smd", "bc_|smd", "between-case standardised"),
        ("mine", "mi|ne", "random level by case"),
        ("method", "met|hod", "`reml` or `moments`"),
        ("phases", "pha|ses", "Which labels are baseline"),
        ("case =", "ca|se =", "participant"),
        ("a.g", "a.|g", "estimate g = bc_smd"),
    ],
)
async def test_hover(client, opened, old, new, said):
    hover = await client.text_document_hover_async(lsp.HoverParams(**await opened(old, new)))
    assert said in hover.contents.value


@pytest.mark.parametrize(
    ("old", "new", "offered", "withheld"),
    [
        ("= session", "= se|", {"session", "`words read`"}, {"study"}),
        ("time = session", "|", {"time", "cluster", "where"}, {"session"}),
        ('"B"', '"|"', {'"A"', '"B"'}, {"baseline"}),
        ("multiple_baseline", "|", {"reversal"}, {"bc_smd"}),
        ("bc_smd(mine, method = reml)", "|", {"bc_smd", "nap"}, {"g", "MB1"}),
        ("mine, method = reml)", "|", {"mine", "MB4", "method"}, {"nap"}),
        ("reml", "|", {"reml", "moments"}, {"method"}),
        ("reml)", "reml) given |", {"unchanged"}, {"MB1"}),
        ("a.g", "a.|", {"g"}, {"pooled"}),
        ("  estimate g", "  |\n  estimate g", {"recording", "times"}, {"groups", "study"}),
        ("reml)", "reml) # a |", set(), {"given"}),
    ],
)
async def test_completion(client, opened, old, new, offered, withheld):
    place = lsp.CompletionParams(**await opened(old, new))
    labels = {item.label for item in await client.text_document_completion_async(place)}
    assert offered <= labels and not withheld & labels


@pytest.mark.parametrize(
    ("old", "new", "file", "defined"),
    [
        ("mine", "mine|", "common.sc", "mine {"),
        ("mine", "M|B4", "models.sc", "MB4 {"),
        ("bc_smd", "|bc_smd", "between_case.sc", "bc_smd("),
        ('"d.csv"', '"d|.csv"', "d.csv", "child,"),
    ],
)
async def test_definition(client, opened, old, new, file, defined):
    place = lsp.DefinitionParams(**await opened(old, new))
    found = await client.text_document_definition_async(place)
    path, start = Path(found.uri.removeprefix("file://")), found.range.start
    assert path.name == file
    assert path.read_text().split("\n")[start.line][start.character :].startswith(defined)


async def test_formatting(client, opened):
    document = (await opened("  design ", "design    "))["text_document"]
    request = lsp.DocumentFormattingParams(document, lsp.FormattingOptions(2, True))
    (edit,) = await client.text_document_formatting_async(request)
    assert (edit.new_text, edit.range.end) == (SPEC, lsp.Position(8, 0))


async def test_any_place_in_any_text_gets_an_answer():
    @settings(max_examples=150)
    @given(damaged_specs(), st.data())
    def answered(text, data):
        offset = data.draw(st.integers(0, len(text)))
        outline = Outline(text[: data.draw(st.sampled_from([offset, None]))], SPECS / "new.sc")
        assert all(own.text for own in completion.choices(completion.cursor_at(outline, offset)))
        assert lookup.describe(outline, offset) != ""
        assert getattr(lookup.locate(outline, offset), "line", 0) >= 0

    answered()
