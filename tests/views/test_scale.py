import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kt_core.teaching.levels import DEVELOPING, LEVELS, NEEDS_HELP, NOT_ASSESSED, SECURE, Thresholds
from kt_core.views import scale
from kt_core.views.charts import plain, shorten


def linear(colour):
    value = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def test_text_on_every_shade_meets_the_wcag_contrast():
    def luminance(colour):
        return linear(colour) @ [0.2126, 0.7152, 0.0722] + 0.05

    shades = [*scale.colours(np.linspace(0, 1, 101)), *scale.LEVEL_COLOURS.values()]
    assert min(map(luminance, shades)) / luminance(scale.INK) >= 4.5


@given(st.floats(0, 1, width=32), st.integers(1, 18), st.integers(1, 19))
def test_the_hue_follows_the_level_whatever_the_thresholds(mastery, low, gap):
    thresholds = Thresholds(low / 20, min(low + gap, 20) / 20)
    red, green, blue = bytes.fromhex(scale.colours([mastery], thresholds)[0][1:])
    hue = SECURE if blue > red else DEVELOPING if green > 200 else NEEDS_HELP
    assert hue == LEVELS[thresholds.codes(mastery)]


def test_what_is_not_assessed_is_off_the_scale():
    assert scale.colours([np.nan]) == [scale.LEVEL_COLOURS[NOT_ASSESSED]]


def test_plotly_gets_no_tag_tex_or_template_from_a_name():
    assert plain("<b>$x$ %{y}") == "&lt;b&gt;&#36;x&#36; &#37;{y}"


def test_long_names_that_differ_only_at_the_end_stay_different():
    first, second = (shorten(f"Solving linear equations with fractions, part {n}", 24) for n in (1, 2))
    assert first != second
    assert len(first) <= 24
