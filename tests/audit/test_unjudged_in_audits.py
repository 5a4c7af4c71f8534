"""What is neither a catch nor a miss stands on an audit's page 1, and in its archive."""

from audits import arguments, first_page, snapshot, stored, write_plain_study


def test_page_1_counts_them_and_the_archive_keeps_no_private_words(run, tmp_path):
    rows = ["Attack,Tactic,SIEM", "Zebulon's laptop,,", "Phish,Access,yes", "Wipe,Impact,not run"]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    trial = 'trial = { file = "t.csv", category = "Tactic", false_alarms = 31, days = 31 }'
    write_plain_study(tmp_path, "min_detection = 0.5", f"tested_on = 2026-01-20\n{trial}")
    run(*arguments("2026-01"))
    page = first_page(tmp_path, "2026-01")
    assert "Detection leaves out 1 test that did not run; 1 row taken for a subheading" in page
    unjudged = stored(tmp_path, "2026-01")["detectors"][0]["unjudged"]
    assert (unjudged["not_run"], unjudged["rows"][0][-5:]) == (1, "row 2")
    assert "Zebulon" not in page
    assert not any(b"Zebulon" in content for content in snapshot(tmp_path / "archive").values())
