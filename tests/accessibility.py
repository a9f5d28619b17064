"""Runs axe-core on a page in the browser."""

from axe_playwright_python.sync_playwright import Axe


def serious_problems(page):
    """Each serious or critical finding, with the first element that has it."""
    violations = Axe().run(page).response["violations"]
    return [
        f"{each['id']}: {each['nodes'][0]['html'][:200]}"
        for each in violations
        if each["impact"] in ("serious", "critical")
    ]
