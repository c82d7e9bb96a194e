"""A bar for each speed that was measured beside a peer."""

from pathlib import Path

from benchmarks.measuring import Figure


def draw(figures: list[Figure], path: Path) -> None:
    from matplotlib.figure import Figure as Canvas

    ratios = [figure for figure in reversed(figures) if figure.unit == "times" and figure.charted]
    canvas = Canvas(figsize=(8, 1.2 + 0.35 * len(ratios)), layout="constrained")
    axes = canvas.subplots()
    bars = axes.barh(
        [figure.measure for figure in ratios], [figure.value for figure in ratios], color="#7fb2dc"
    )
    axes.bar_label(
        bars, [f"{figure.value:,.{0 if figure.value >= 10 else 1}f}×" for figure in ratios], padding=8
    )
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", xlabel="times as fast as the peer that does the same work, in CPU time")
    axes.set_xlim(0.5, 3 * max((figure.value for figure in ratios), default=1))
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, dpi=110)
