"""Prints what `refcell init --from` carried over from the old course, and what it did not."""

from refcell.cli.terminal import say, say_list
from refcell.course.setup.next_term.content import SET_ASIDE
from refcell.course.setup.next_term.course import Carried

_MOST_UPDATES_NAMED = 6


def say_carried(done: Carried) -> None:
    content, settings = done.content, done.settings
    say("It has a new seed, and no students, work, marks or dates.")
    if settings.taken_name:
        say(f"It is not called {settings.taken_name}, because that name is taken in the exchange.")
    say_list("Your own files, carried over", sorted([*content.own, *done.others]))
    say_list("Your edits, carried over", content.edited)
    say_list("You had deleted these, so they are left out", content.deleted)
    say_list("Settings carried over", settings.kept)
    say_list("Taken out of nbgrader_config.py, as the old course's", done.dropped_config)
    if len(content.updated) > _MOST_UPDATES_NAMED:
        say(f"Files that you had not edited, now in refcell's new version: {len(content.updated)}.")
    else:
        say_list("Not edited, so now in refcell's new version", content.updated)
    say_list("Not edited, and no longer part of refcell", content.withdrawn)
    say_list("Not carried over, in case they are about students", done.left_behind)
    if content.both or content.held:
        say("Both you and refcell changed these, and your versions are kept:")
        say(*(f"  {path}" for path in content.both))
        say(*(f"  {path}, which has to match a file that you changed" for path in content.held))
        say(f"refcell's new versions are in `{SET_ASIDE}/`, for you to compare or copy back.")
    if done.problems:
        say("These cannot be released until you mend them:")
        say(*(f"  {name}: {problem}" for name, problem in done.problems.items()))
    say_list("Give these a new `due`", settings.undated)
