"""Results as text, a page, Markdown, a workbook, JSON and CSV. Renderers compute nothing."""
