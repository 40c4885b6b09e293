"""Speaks to `sclang lsp` through its pipes, as an editor does."""

import json
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any


class Editor:
    """The cursor is in the document's last name of a result, as in `study.name`."""

    def __init__(self, command: list[str], spec: Path) -> None:
        self._server = Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE)
        self._text, self._document = spec.read_text(), {"uri": spec.as_uri()}
        *lines, last = self._text[: self._text.rindex(".") + 1].split("\n")
        self._cursor = {"line": len(lines), "character": len(last)}
        self._ask("initialize", capabilities={})
        self._send(method="initialized", params={})
        self.diagnostics()

    def diagnostics(self) -> None:
        item = self._document | {"languageId": "sclang", "version": 1, "text": self._text}
        self._send(method="textDocument/didOpen", params={"textDocument": item})
        assert self._receive()["method"] == "textDocument/publishDiagnostics"

    def lookups(self) -> None:
        for method in ("hover", "completion", "definition"):
            where = {"textDocument": self._document, "position": self._cursor}
            assert self._ask(f"textDocument/{method}", **where)

    def close(self) -> tuple[int, bytes]:
        """The server's exit status and standard error."""
        self._ask("shutdown")
        self._send(method="exit")
        _, errors = self._server.communicate()
        return self._server.returncode, errors

    def _ask(self, method: str, **params: Any) -> Any:
        self._send(id=1, method=method, params=params or None)
        return self._receive()["result"]

    def _send(self, **message: Any) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()

    def _receive(self) -> dict[str, Any]:
        lines = iter(lambda: self._server.stdout.readline().strip(), b"")
        headers = dict(line.split(b": ") for line in lines)
        return json.loads(self._server.stdout.read(int(headers[b"Content-Length"])))
