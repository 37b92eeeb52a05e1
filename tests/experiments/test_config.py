import pytest

from figtrack import InputError
from figtrack.experiments.config import read_experiment
from figtrack.experiments.running.store import file_name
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


def test_any_label_is_one_safe_folder_name():
    labels = ["..", ".", "../up", "a/b", "a_b", "a:b", "x" * 300, "x" * 301, "追跡" * 99]
    names = [file_name(label) for label in labels]
    assert len(set(names)) == len(labels)
    assert all("/" not in name and not name.startswith(".") and len(name.encode()) < 255 for name in names)
