import pytest

from grb_assets.errors import InputError
from grb_assets_tests.helpers import name_of, process, sql

WINDOWS = (
    "SELECT window_source, round(t_start_s), len(flare_start_s) FROM plateau_fits WHERE model = 'bpl' ORDER BY grb"
)


def test_overrides_win_and_survive_a_changed_curve(env, mirror):
    names = [name_of(1), name_of(2)]
    process(env, names)
    automatic = sql(env.lake, WINDOWS)
    (env.lake.root / "overrides.csv").write_text(
        "\ufeffGRB;t_start_s;t_end_s;flares\r\n600102;700,2;;2e3:3e3 5e3:6e3\r\n"
    )
    for rows in (None, 140):
        mirror.write(1, rows)
        process(env, names)
        assert sql(env.lake, WINDOWS) == [("user", 700, 2), automatic[1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grb,start\n600102,5", "got start"),
        ("grb,t_start_s,t_end_s\n600102,500,100", "line 2: expected an interval"),
        ("grb,flares\n600102,100-200", "line 2: expected flares such as"),
        ("grb,t_start_s\n600102,5\nGRB600102A,6", "line 3: GRB600102A stands twice"),
    ],
)
def test_a_bad_table_stops_the_run(env, text, message):
    (env.lake.root / "overrides.csv").write_text(text)
    with pytest.raises(InputError, match=f"overrides.csv: .*{message}"):
        process(env, [name_of(1)])
