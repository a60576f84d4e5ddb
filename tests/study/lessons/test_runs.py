from concurrent.futures import ThreadPoolExecutor
from time import sleep

from dpviz.study.lessons.runs import Runs


def test_with_no_time_to_spare_each_call_still_adds_one_run():
    runs = Runs(lambda number: number**2, 3)
    assert [runs.within(0) for _ in range(4)] == [[0], [0, 1], [0, 1, 4], [0, 1, 4]]


def test_a_class_that_asks_at_once_has_each_run_made_once():
    made = []

    def make(number):
        sleep(0)  # lets another thread in
        made.append(number)
        return number

    runs = Runs(make, 200)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: runs.within(), range(8)))
    assert answers == [made] * 8
    assert made == list(range(200))
