"""What a reader or student calls in a notebook, and how it is shown."""
