"""A table reaches an answer with the types and labels that the author gave it."""

import datetime
import json

import numpy as np
import pandas as pd
import pytest

from textcat_utils.checking.inputs import decode, encode

DAYS = pd.to_datetime(["2026-03-28", None, "2026-03-30"])
TABLE = pd.DataFrame(
    {
        "day": DAYS,
        "local": DAYS.tz_localize("Europe/London"),
        "month": DAYS.to_period("M"),
        "since": DAYS - DAYS[0],
        "size": pd.Categorical(["low", "high", "low"], ["low", "mid", "high"], ordered=True),
        "band": pd.cut([1, 5, 9], [0, 4, 10]),
        "count": pd.array([1, None, 3], dtype="Int64"),
        "share": np.array([0.5, 0.25, np.nan], dtype="float32"),
        "town": ["Ayr", "Bath", None],
    }
)


def sent(value):
    return decode(json.loads(json.dumps(encode(value))))


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        TABLE[:0],
        TABLE.set_index("day"),
        TABLE.set_index(["size", "town"]),
        TABLE[["town"]].rename_axis("id"),
        TABLE[["town", "town"]],
        TABLE.groupby("town").agg({"share": ["min", "max"]}),
    ],
)
def test_a_table_and_its_columns_arrive_unchanged(table):
    pd.testing.assert_frame_equal(sent(table), table)
    for _, column in table.items():
        pd.testing.assert_series_equal(sent(column), column)


def test_dates_arrive_unchanged():
    dates = [datetime.date(2026, 1, 2), datetime.datetime(2026, 1, 2, 3), datetime.timedelta(2)]
    assert sent(dates) == dates
    np.testing.assert_array_equal(sent(DAYS.to_numpy()), DAYS.to_numpy(), strict=True)
