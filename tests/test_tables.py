from tfdash.tables import to_csv, to_markdown


def test_csv_defuses_formulas_and_keeps_numbers():
    assert to_csv(["=h"], [["+1"], [" @x"], ["-1"], [-1], ['a,"b']]).splitlines() == [
        "'=h",
        "'+1",
        "' @x",
        "'-1",
        "-1",
        '"a,""b"',
    ]


def test_markdown_escapes_markup():
    assert to_markdown(["op"], [["a|b\n![x](http://y) <i> _c_ grad_a"]]).splitlines()[2] == (
        r"| a\|b \!\[x\](http\://y) \<i\> \_c\_ grad_a |"
    )
