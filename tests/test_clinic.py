"""Lesson 15's ward round, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import open_jupyterlab
from tests.support.lessons import NOTEBOOKS

expect.set_options(timeout=30_000)
pytestmark = [pytest.mark.browser, pytest.mark.slow]


def test_the_score_card_outlives_run_all_and_no_guess_is_carried_over():
    with open_jupyterlab(1366, 768) as lab:
        lab.open_copy(NOTEBOOKS / "15_training_clinic.ipynb")
        for patient, cause, score in (
            ("B", "unscaled features", "1 of 1"),
            ("D", "diverged", "1 of 2"),
        ):
            lab.run_all()
            lab.wait_for_kernel()  # until the last run's labs have been replaced
            ward = lab.labs[2]
            causes = ward.locator("select").last
            ward.get_by_role("button", name=patient, exact=True).click()
            expect(ward).not_to_contain_text("The last cost is 0.1786")
            lab.wait_for_kernel()  # a new patient clears the menu
            causes.select_option(label=cause)
            expect(ward).to_contain_text("You suspect")
            ward.get_by_role("button", name="Commit").click()
            expect(ward).to_contain_text(f"Right first time: {score}")
            ward.get_by_role("button", name="J", exact=True).click()
            expect(causes).to_have_value("not decided yet")
