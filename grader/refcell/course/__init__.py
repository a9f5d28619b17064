"""An instructor's course folder: settings, release, collecting, lateness and batch grading."""
