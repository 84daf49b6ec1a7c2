import pytest

from kt_core.importing import Upload
from kt_core.store import Store, titles

SHEET = "Name,Q1,Q2\nJosé García,1,0\n王小明,0,1\nأحمد حسن,1,1\nMay Long,0,0".encode()


@pytest.mark.parametrize(
    ("title", "named"),
    [
        ("garcia_jose retake", True),
        ("王小明补考", True),
        ("اختبار أحمد حسن", True),
        ("Long division in May", False),
        ("小数", False),
    ],
)
def test_a_title_gives_a_student_away_if_it_holds_their_whole_name(tmp_path, title, named):
    store = Store(tmp_path / "home")
    ledger = store.ledger(store.create_class(title, [Upload(f"{title}.csv", SHEET)]))
    assert titles.naming_a_student(ledger) == ["class", "quiz"] * named
