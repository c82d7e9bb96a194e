"""A bar for each speed that was measured beside a peer."""

from pathlib import Path

from benchmarks.measuring import Figure


def draw(figures: list[Figure], path: Path) -> None:
    from matplotlib.figure import Figure as Canvas

    ratios = [figure for figure in reversed(figures) if figure.unit == "times"]
    canvas = Canvas(figsize=(8, 1.2 + 0.35 * len(ratios)), layout="constrained")
    axes = canvas.subplots()
    bars = axes.barh(
        [figure.measure for figure in ratios], [figure.value for figure in ratios], color="#7fb2dc"
    )
    axes.bar_label(
        bars, [f"{figure.value:,.{0 if figure.value >= 10 else 1}f}×" for figure in ratios], padding=8
    )
    targets = [(figure.at_least, row) for row, figure in enumerate(ratios) if figure.at_least]
    axes.plot([x for x, _ in targets], [y for _, y in targets], "k|", markersize=14, label="target")
    axes.set(xscale="log", xlabel="times as fast as the peer (R2U2 unless named), in CPU time")
    axes.set_xlim(0.8, 3 * max((figure.value for figure in ratios), default=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    canvas.savefig(path, dpi=110)
