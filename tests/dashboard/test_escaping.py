import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kt_core.dashboard.widgets.escaping import escape, escape_lines

JOINER = "\u2060"


@given(st.text(st.sampled_from("aw1 \n\\`*_[]()<>!#$:@.-=~|&é")))
def test_every_mark_is_escaped_and_the_text_reads_the_same(text):
    escaped = escape(text)
    assert re.fullmatch(rf"(\\[^\w\s]|\\_|[^\W_]| |{JOINER})*", escaped)
    assert re.sub(r"\\(.)", r"\1", escaped).replace(JOINER, "") == " ".join(text.split())


@pytest.mark.parametrize("trigger", ["://", "www.", "n@s", ":streamlit:", ":100:", "->", "--", "<-", ">="])
def test_what_streamlit_would_turn_into_a_link_or_a_symbol_is_broken_up(trigger):
    assert trigger not in escape(f"a {trigger} b").replace("\\", "")


def test_ordinary_names_and_times_gain_no_hidden_characters():
    assert JOINER not in escape_lines("O'Neill-Smith, Anne (7B)\nQuiz 1: 09:30")


@pytest.mark.parametrize("arrow", "→>")
def test_an_arrow_between_right_to_left_names_still_points_at_the_second(arrow):
    assert escape(f"الكسور {arrow} الجمع").replace("\\", "") == f"الكسور\u200e {arrow} الجمع"
