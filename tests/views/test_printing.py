import io

import pytest
from pypdf import PdfReader

from kt_core.classroom.mentions import NameFinder
from kt_core.views.printing import Printer, Verbatim

NAMES = NameFinder.of(["Ann Lee", "Bob Ray", "Grace Long"])
TEMPLATE = """
#let data = json(bytes(sys.inputs.data))
#data.heading #for page in data.pages [/ #page.student: #page.lines.join(" ")]
"""


@pytest.fixture
def printed(tmp_path, monkeypatch):
    (tmp_path / "plain.typ").write_text(TEMPLATE)
    monkeypatch.setattr("kt_core.views.printing.ASSETS", tmp_path)

    def words(heading="", **lines):
        pages = [{"student": student, "lines": own} for student, own in lines.items()]
        pdf = Printer("plain.typ", NAMES).pdf({"heading": heading, "pages": pages})
        return " ".join(PdfReader(io.BytesIO(pdf)).pages[0].extract_text().split())

    return words


def test_each_students_part_names_that_student_and_no_other(printed):
    lines = ["Ann Lee and Bob Ray retake.", "Long division."]
    assert printed("Set for Grace Long", **{"Bob Ray": lines, "Ann Lee": lines}) == (
        "Set for Student A "
        "Bob Ray Student A and Bob Ray retake. Long division. "
        "Ann Lee Ann Lee and Student A retake. Long division."
    )


def test_a_sheet_for_the_teacher_can_keep_its_names(printed):
    assert printed(Verbatim("Grace Long")) == "Grace Long"


def test_a_private_use_character_does_not_block_a_pdf(printed):
    assert printed("3 \uf0b4 4 \ue123\U000f0001\ud800\uffff") == "3 × 4 " + "\N{REPLACEMENT CHARACTER}" * 4
