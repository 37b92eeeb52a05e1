from figtrack import check_tracker


def test_keeps_the_interface():
    check_tracker("colour")
