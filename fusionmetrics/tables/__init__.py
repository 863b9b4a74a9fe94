"""Tables that render as terminal text, Markdown, CSV, LaTeX or HTML. Names always stay text."""

from fusionmetrics.tables.model import Cell, Column, Table, table_formats
from fusionmetrics.tables.spreadsheet import from_spreadsheet_text, spreadsheet_text

__all__ = ["Cell", "Column", "Table", "from_spreadsheet_text", "spreadsheet_text", "table_formats"]
