"""An HTML fragment, for notebooks and the report's page. Each block is a `tbody`."""

from html import escape

from fusionmetrics.tables.model import Cell, Column, Table, spans

SUFFIX = ".html"

_MARKS = {None: "{}", "best": "<b>{}</b>", "second": "<u>{}</u>"}


def render(table: Table) -> str:
    lines = [f"<h3>{escape(table.title)}</h3>"] if table.title else []
    lines.append('<div class="table"><table><thead>')
    if any(column.group for column in table.columns):
        groups = [f'<td colspan="{n}">{escape(group)}</td>' for group, n in spans(table.columns)]
        lines.append(f"<tr>{''.join(groups)}</tr>")
    heads = [_head(column) for column in table.columns]
    lines.append(f"<tr>{''.join(heads)}</tr></thead><tbody>")
    for index, row in enumerate(table.rows):
        if index in table.blocks:
            heading = f'<td colspan="{len(row)}"><i>{escape(table.blocks[index])}</i></td>'
            lines.append(f'{"</tbody><tbody>" * (index > 0)}<tr class="block">{heading}</tr>')
        cells = [_cell(cell, c, table) for cell, c in zip(row, table.columns, strict=True)]
        start = '<tr class="ours">' if index in table.highlighted else "<tr>"
        lines.append(f"{start}{''.join(cells)}</tr>")
    lines.append('</tbody></table></div><ul class="notes">')
    lines += [f"<li>{escape(line)}</li>" for line in table.sentences()]
    lines += [f"<li>{escape(k)}: <code>{escape(v)}</code></li>" for k, v in table.facts.items()]
    return "\n".join([*lines, "</ul>\n"])


def _head(column: Column) -> str:
    name = f' data-name="{escape(column.full_head)}"' if column.group else ""
    return f'<th scope="col"{_kind(column)}{name}>{escape(column.head)}</th>'


def _kind(column: Column) -> str:
    return ' class="number"' if column.numeric else ""


def _cell(cell: Cell, column: Column, table: Table) -> str:
    text = _MARKS[cell.mark].format(escape(cell.text))
    if cell.detail:
        text += f" <small>{escape(cell.detail)}</small>"
    if cell.remarks:
        text += f'<sup title="{escape(" ".join(cell.remarks))}">{table.symbols(cell)}</sup>'
    value = "" if cell.value is None else f' data-value="{cell.value}"'
    return f"<td{_kind(column)}{value}>{text}</td>"
