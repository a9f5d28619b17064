"""Sets the look of the course's figures."""

# This is Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = {
    "blue": "#0072B2",
    "vermilion": "#D55E00",
    "green": "#009E73",
    "purple": "#CC79A7",
    "orange": "#E69F00",
    "sky": "#56B4E9",
    "black": "#000000",
    "yellow": "#F0E442",
}


def use_style() -> None:
    """Give every later matplotlib figure the course's colours (C0 to C7), size and fonts."""
    from matplotlib import rcsetup, style

    style.use(
        {
            "axes.prop_cycle": rcsetup.cycler(color=list(COLOURS.values())),
            "figure.figsize": (7, 4.2),
            "figure.dpi": 100,
            "figure.facecolor": "white",  # legible on a dark page too
            "font.size": 11,
            "axes.titlesize": 12,
            "axes.titlelocation": "left",
            "axes.edgecolor": "#555555",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "grid.color": "#E3E3E3",
            "xtick.labelsize": 10,
            "ytick.labelsize": 10,
            "legend.fontsize": 10,
            "legend.frameon": False,
            "lines.linewidth": 2,
            "lines.markersize": 5.5,
        }
    )
