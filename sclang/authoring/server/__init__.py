"""The language server: `sclang lsp`. Only `protocol` knows of pygls."""
