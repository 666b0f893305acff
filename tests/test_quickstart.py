import shlex

from sccdb import catalogue


def test_with_no_network_it_says_what_it_skipped_and_still_ends_with_a_model(
    ws, scc, monkeypatch, tmp_path
):
    import pooch

    def no_network(*arguments, **options):
        raise ConnectionError

    monkeypatch.delenv("SCC_MIRROR", raising=False)
    monkeypatch.setattr(pooch, "retrieve", no_network)
    monkeypatch.chdir(tmp_path)
    status, out, err = scc("quickstart")
    assert status == 0
    assert "simulated rows: no accuracy" in out
    for source in ("scw-oxidation-cao2022", "tensile-map", "localised-corrosion-nyby2021"):
        assert f"Skipped {source}" in err
        assert f"MIRROR/{source}/" in err
    assert (ws.sources()["state"] == "stored").sum() == len(catalogue.names()) - 3
    assert ws.predict("simulated.pwscc", ws.query("from simulated.pwscc"))["median"].gt(0).all()
    suggested = [shlex.split(line)[1:] for line in err.splitlines() if line.startswith("  scc ")]
    assert [scc(*command)[0] for command in suggested] == [0] * 5
    assert "scc serve" in err
    report = ws.root / "report.html"
    assert err.splitlines()[-1] == f"The report is {report}"
    assert "quoted-pwscc" in report.read_text(encoding="utf-8")
    report.write_text("mine", encoding="utf-8")
    assert scc("quickstart")[2].count(": unchanged") == len(catalogue.names()) - 3
    assert report.read_text(encoding="utf-8") == "mine"
