from mmdialog.reports.tables import TextTable, drawn_table


def test_a_table_wider_than_the_terminal_breaks_its_titles_and_keeps_its_cells_whole(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    header = ["score", "test", "95% interval", "floor", "keywords alone", "gain over it (95%)"]
    row = ["search_recall@10", "0.7177", "0.684, 0.747", "0.0017", "0.6908", "-0.043, -0.011"]
    lines = drawn_table(TextTable(header, [row])).splitlines()
    assert lines[-1].split() == " ".join(row).split()
    assert max(map(len, lines)) <= 80
