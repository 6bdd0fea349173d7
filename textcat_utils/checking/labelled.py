"""Results whose labels matter: a Series, a table and a plot, as plain data."""

from typing import Any


class Labelled(list[Any]):
    """A pandas Series. It can stand for the list of its values, or for a dict."""

    labels: list[Any]

    def __eq__(self, other: object) -> bool:
        """Say whether all is the same, so that comparing two lists never skips their labels."""
        return type(other) is type(self) and vars(self) == vars(other) and list.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        return not self == other


class Table(Labelled):
    """A DataFrame, as the list of its rows. `labels` are those of the rows."""

    columns: list[Any]


class Plot(dict[str, Any]):
    """What one set of axes shows, without its colours and styles."""


PLOT_PARTS = ("lines", "points", "bars", "images")
PLOT_TEXTS = ("title", "x label", "y label", "legend")


def series_of(labels: list[Any], values: list[Any]) -> Labelled:
    series = Labelled(values)
    series.labels = labels
    return series


def table_of(labels: list[Any], columns: list[Any], rows: list[list[Any]]) -> Table:
    table = Table(rows)
    table.labels, table.columns = labels, columns
    return table


def are_positions(labels: list[Any]) -> bool:
    """Say whether these are the 0, 1, 2, ... that pandas gives where there are no labels."""
    return all(type(label) is int and label == place for place, label in enumerate(labels))


def has_labels(value: Any) -> bool:
    return isinstance(value, Labelled) and not are_positions(value.labels)


def in_any_order(value: Any, *, by_label: bool) -> Any:
    """Return a result with its rows, columns, bars or items sorted.

    Without `by_label`, rows are sorted by what they hold, and their labels are dropped.
    """
    if isinstance(value, Plot):
        return Plot(value | {"bars": sorted(value["bars"], key=sort_key)})
    if not isinstance(value, list):
        return value
    if not isinstance(value, Labelled):
        return sorted(value, key=sort_key)
    items = list(value)
    if isinstance(value, Table):
        order = sorted(range(len(value.columns)), key=lambda place: sort_key(value.columns[place]))
        items = [[row[place] for place in order] for row in value]
    if by_label:
        pairs = sorted(zip(value.labels, items), key=sort_key)
        labels, items = [label for label, _ in pairs], [item for _, item in pairs]
    else:
        labels, items = list(range(len(items))), sorted(items, key=sort_key)
    if isinstance(value, Table):
        return table_of(labels, [value.columns[place] for place in order], items)
    return series_of(labels, items)


def sort_key(value: Any) -> Any:
    """Order values of any kinds. Numbers that differ only in their last digits sort alike."""
    if isinstance(value, int | float) and abs(value) < 1e300:
        return 0, float(f"{value:.7g}")
    if isinstance(value, list | tuple):
        return 2, [sort_key(item) for item in value]
    return 1, repr(value)
