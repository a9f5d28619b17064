"""The marking desk: a class's answers one question at a time, and its reviews, in a browser.

`server.py` lists what the page can ask for. The page's own code is in `static/`.
"""
