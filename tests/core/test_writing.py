import sys

import pytest

from kt_core.writing import whole_file


def test_a_failed_write_leaves_the_last_good_file_and_nothing_else(tmp_path):
    (path := tmp_path / "marks.csv").write_text("good")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("marks.csv", "good")]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_replaced_file_keeps_its_privacy_and_the_links_to_it(tmp_path):
    (path := tmp_path / "marks.csv").touch(0o600)
    (link := tmp_path / "latest.csv").symlink_to(path)
    with whole_file(link) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
