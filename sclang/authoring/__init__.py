"""Tools for writing specs: drafts, explanations, layout, colours and a language server."""
