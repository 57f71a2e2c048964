import pytest

from recalld_bench.corpus import parse_gloss, read_glosses
from recalld_bench.errors import MissingRequirementError


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("00000010 03 n 01 kettle 0 000 | a pot for boiling  \n", "kettle: a pot for boiling"),
        ("00000020 03 n 02 tea_cosy 0 cover 1 000 | keeps tea warm", "tea cosy: keeps tea warm"),
        ("00000030 00 s 01 abrew(p) 0 000 | steeping (of tea)", "abrew: steeping (of tea)"),
        ("00000040 10 n 01 bar 0 000 | the sign | in print", "bar: the sign | in print"),
        ("  1 A line of the header | with a bar", None),
        ("", None),
    ],
)
def test_a_line_becomes_its_first_word_and_its_gloss(line, text):
    assert parse_gloss(line) == text


def test_missing_data_files_name_the_package_to_install(tmp_path):
    with pytest.raises(MissingRequirementError, match="wordnet-base"):
        read_glosses(tmp_path)
