from matplotlib.figure import Figure
from toolkiln import image


def main(values: dict[str, float], title: str = "") -> object:
    figure = Figure(figsize=(7, 1.2 + 0.35 * len(values)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(values)), list(values.values()))
    axes.bar_label(bars, padding=3)
    # Without parse_math, a label with two dollar signs would be read as a formula.
    axes.set_yticks(range(len(values)), list(values), parse_math=False)
    axes.set_title(title, parse_math=False)
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    return image(figure)
