from figtrack.core.names import between_commas


def test_commas_in_a_labels_parentheses_and_stray_ones_separate_nothing():
    assert between_commas(" a(x=1,y=[2, 3]), b,,c(z=4),") == ["a(x=1,y=[2, 3])", "b", "c(z=4)"]
