"""Serves the marking desk, where people mark answers and settle reviews in a browser.

`actions.py` lists what the page can ask for, and `replies.py` declares the replies that several
actions share. The page's own code is in `static/`, and starts at `start.js`.
"""
