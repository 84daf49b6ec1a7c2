import pytest

from kt_core.views.charts import short_names


@pytest.mark.parametrize(
    "pattern",
    [
        "Weekly check number {} of the autumn term",
        "{} fractions in real-world problems",
        "A very long name that ends in {}",
        "第一学期数学每周小测验第一单元分数与小数练习{}",
    ],
)
def test_long_names_that_differ_in_one_place_stay_apart_when_shortened(pattern):
    short = short_names([pattern.format(n) for n in range(1, 13)], 18).values()
    assert len(set(short)) == 12 and max(map(len, short)) <= 18


def test_a_name_is_cut_between_words_and_only_if_it_must_be():
    assert short_names(["8B fractions worksheet", "Fractions check"], 18) == {
        "8B fractions worksheet": "8B fractions…",
        "Fractions check": "Fractions check",
    }
