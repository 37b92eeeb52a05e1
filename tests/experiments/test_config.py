import pytest

from figtrack import InputError
from figtrack.experiments.config import read_experiment
from figtrack.experiments.store.folders import file_name
from figtrack.trackers.registry import missing_extras, resolve
from support import CHECKOUT, write


def test_a_sweep_is_every_combination_and_paths_are_relative_to_the_file(tmp_path):
    text = (
        "trackers: [{name: 'my.py:T', sweep: {a: [1, 2], b: [x, y]}}]\ndatasets: [{name: otb, root: data, split: 2013}]"
    )
    experiment = read_experiment(write(tmp_path / "sub/e.yaml", text))
    assert [spec.label for spec in experiment.trackers] == ["T(a=1,b=x)", "T(a=1,b=y)", "T(a=2,b=x)", "T(a=2,b=y)"]
    assert experiment.trackers[0].name == f"{tmp_path}/sub/my.py:T"
    assert (experiment.datasets[0].root, experiment.datasets[0].split) == (tmp_path / "sub/data", "2013")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("tracker: [amct]", "Did you mean 'trackers'"),
        ("trackers: [{name: amct, parameter: {}}]", "Did you mean 'parameters'"),
        ("trackers: [amct]", "`datasets` is missing"),
        ("trackers: [amct\n", "line 1"),
        ("datasets: demo\ntrackers: amct\ntrackers: crf", "line 3: `trackers` is given twice"),
        ("datasets: demo\ntrackers: [{name: amct, parameters: {a: 1, a: 2}}]", "`a` is given twice"),
        ("datasets: demo\ntrackers: amct\ntuning: {population: 2}", "tuning population.*4"),
        ("datasets: demo\ntrackers: [{name: amct, search: {a: [2, 1]}}]", "lowest, highest"),
        ("- amct", "name: value"),
        ("trackers: amct\ndatasets: demo\ninit: masks", "Did you mean 'mask'"),
        ("trackers: [{name: amct, label: x}, {name: crf, label: X}]\ndatasets: demo", "2 trackers have the label"),
        (f"trackers: [{{name: amct, sweep: {{a: {[1] * 40}, b: {[1] * 40}}}}}]", "1600 combinations"),
    ],
)
def test_mistakes_are_named(text, message, tmp_path):
    with pytest.raises(InputError, match=f"e.yaml: .*{message}"):
        read_experiment(write(tmp_path / "e.yaml", text))


@pytest.mark.parametrize("path", sorted(CHECKOUT.glob("experiments/*.yaml")), ids=lambda path: path.name)
def test_the_committed_experiments_name_real_parameters(path):
    for spec in read_experiment(path).trackers:
        if not missing_extras(spec.name):
            assert set(spec.search) <= set(vars(resolve(spec.name, spec.parameters)[1]))


def test_names_stay_as_typed(tmp_path):
    text = """
        datasets: [{name: folder, root: 2024-01-02, sequences: [001, 010, 1.10, 2024_01, no, 12, 1:30, 1e3]}]
        trackers:
          - &first {name: amct, label: 007, parameters: {superpixels: 010, regressor: no, margin: 0.5}}
          - {<<: *first, label: off}
    """
    experiment = read_experiment(write(tmp_path / "e.yaml", text))
    assert experiment.datasets[0].sequences == ["001", "010", "1.10", "2024_01", "no", "12", "1:30", "1e3"]
    assert experiment.datasets[0].root == tmp_path / "2024-01-02"
    assert [spec.label for spec in experiment.trackers] == ["007", "off"]
    settings = experiment.trackers[1].resolve()[1]
    assert (settings.superpixels, settings.regressor, settings.margin) == (10, False, 0.5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows(encoding, tmp_path):
    (tmp_path / "e.yaml").write_bytes("trackers: [{name: amct, label: é}]\r\ndatasets: demo\r\n".encode(encoding))
    assert read_experiment(tmp_path / "e.yaml").trackers[0].label == "é"


def test_any_label_is_one_safe_folder_name():
    labels = ["..", ".", "../up", "a/b", "a_b", "a:b", "x" * 300, "x" * 301, "追跡" * 99]
    names = [file_name(label) for label in labels]
    assert len(set(names)) == len(labels)
    assert all("/" not in name and not name.startswith(".") and len(name.encode()) < 255 for name in names)
