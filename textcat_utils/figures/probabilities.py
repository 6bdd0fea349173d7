"""Figures of lesson 11: logistic regression, calibration, and error rates on slices."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from textcat_utils.figures import BLUE, DASHES, GREY, MARKERS, ORANGE
from textcat_utils.figures.showing import explore, show

__all__ = [
    "costs",
    "intervals",
    "reliability",
    "resamples",
    "roc",
    "roc_of_models",
    "shares_by_score",
    "slope",
]

Array = np.ndarray
Points = Sequence[Sequence[float]]
COLOURS = [BLUE, ORANGE]
SLOPES = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0]


def shares_by_score(y: Array, scores: Array) -> None:
    """Draw the proportion of positives in 20 groups of similar score, and the best line."""
    snippets = pd.DataFrame({"score": scores, "proportion": y})
    means = snippets.groupby(pd.qcut(scores, 20), observed=True).mean()
    proportions = means["proportion"].tolist()
    ends = np.array([scores.min(), scores.max()])
    line = np.polyval(np.polyfit(scores, y, 1), ends)

    figure, ax = plt.subplots()
    ax.axhspan(0, 1, color=GREY, alpha=0.12, lw=0)
    ax.text(ends[0], 0.87, "possible values of a probability", color="#555555")
    ax.plot(ends, line, "--", color=ORANGE, label="the best straight line")
    ax.plot(means["score"], proportions, "o", label=f"{len(y) // 20} snippets of similar score")
    ax.set(xlabel="the SVM's score", ylabel="proportion of positives")
    ax.set_title("A straight line gives probabilities below 0 and above 1")
    ax.legend(loc="lower right")
    show(
        figure,
        "A scatter plot of the proportion of positives against the SVM's score, for 20 groups of "
        f"snippets. The points form an S shape, from {proportions[0]:.2f} to "
        f"{proportions[-1]:.2f}. The best straight line runs from {line[0]:.2f} to {line[1]:.2f}.",
    )


def reliability(points: Mapping[str, Points], title: str) -> None:
    """Draw a reliability diagram, and the size of each bin.

    `points` gives each model's (mean probability, proportion of positives, count) in each bin.
    """
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.8, 3.9), layout="constrained")
    _draw_reliability(left, points)
    description = (
        "Two line charts against the mean probability in each bin: the proportion of positives, "
        "with a diagonal for perfect calibration, and the number of snippets."
    )
    for index, (name, bins) in enumerate(points.items()):
        means, proportions, counts = np.transpose(bins)
        right.plot(means, counts, label=name, **_look(index))
        furthest = np.argmax(np.abs(proportions - means))
        description += (
            f" For {name}, the bin furthest from the diagonal has mean probability "
            f"{means[furthest]:.2f} and proportion {proportions[furthest]:.2f}. The first and last "
            f"bins hold {counts[0]:.0f} and {counts[-1]:.0f} of the {counts.sum():,.0f} snippets."
        )
    right.set(xlabel="mean probability in the bin", ylabel="snippets in the bin", xlim=(0, 1))
    right.set_ylim(bottom=0)
    figure.suptitle(title)
    show(figure, description)


def slope(points_at: Callable[[float], Points], loss_at: Callable[[float], float]) -> None:
    """Show a slider for a factor on the scores, with the reliability diagram and the log loss."""
    from ipywidgets import SelectionSlider

    losses = {a: loss_at(a) for a in SLOPES}
    best = min(SLOPES, key=lambda a: losses[a])
    original = points_at(1.0)

    def draw(a: float) -> Figure:
        figure = Figure(figsize=(8.6, 3.9))
        figure.subplots_adjust(left=0.08, right=0.98, bottom=0.14, top=0.88, wspace=0.25)
        left, right = figure.subplots(1, 2)
        _draw_reliability(left, {f"scores times {a}": points_at(a), "original scores": original})
        right.plot(SLOPES, list(losses.values()), color=GREY)
        right.plot(a, losses[a], "D", color="black", ms=8)
        label = f"◆ a = {a}: log loss {losses[a]:.3f}"
        right.text(0.05, 0.92, label, transform=right.transAxes)
        right.set(xlabel="factor a", ylabel="log loss (validation set)")
        figure.suptitle(f"The log loss is lowest when the scores are multiplied by {best}")
        return figure

    description = (
        "A reliability diagram of Naive Bayes, for the original scores and for the scores times a "
        "factor. Beside it is a line chart of the log loss against the factor, where a diamond "
        f"marks the slider's value. The log loss is {losses[best]:.3f} at a factor of {best}, and "
        f"{losses[1.0]:.3f} for the original scores."
    )
    slider = SelectionSlider(options=SLOPES, value=best, description="factor a")
    explore(draw, description, a=slider)


def roc_of_models(points: Mapping[str, Points]) -> None:
    """Draw the ROC curve of each model, from its pairs of false and true positive rates."""
    figure, ax = plt.subplots(figsize=(5.4, 4.6))
    ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1.5, label="random scores")
    for index, name in enumerate(points):
        look: dict[str, Any] = _look(index) | {"marker": "", "label": name}
        false_positive_rates, true_positive_rates = np.transpose(points[name])
        ax.plot(false_positive_rates, true_positive_rates, **look)
    ax.set(xlabel="false positive rate", ylabel="true positive rate (recall)")
    ax.set_title("Both models rank far better than random scores")
    ax.legend(loc="lower right")
    show(
        figure, "The ROC curve of each model, from (0, 0) to (1, 1), and the diagonal between them."
    )


def roc(points: Mapping[str, Points], precisions: Mapping[str, Sequence[Array]]) -> None:
    """Draw ROC curves, beside the curves that scikit-learn's `precision_recall_curve` returns."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(8.8, 4), layout="constrained")
    left.plot([0, 1], [0, 1], ":", color=GREY, lw=1.5, label="random scores")
    description = (
        "Two line charts, each with one curve for each test set: the ROC curves, and precision "
        "against recall."
    )
    for index, name in enumerate(points):
        look = _look(index) | {"marker": "", "label": name}
        false_positive_rates, true_positive_rates = np.transpose(points[name])
        left.plot(false_positive_rates, true_positive_rates, **look)
        precision, recall, _ = precisions[name]
        right.plot(recall[:-1], precision[:-1], **look)  # the last point has no threshold
        description += f" With {name}, precision falls to {precision[0]:.2f} at the highest recall."
    # An exercise asks about this, so it is not in a title, which would put it in the alt text.
    left.text(0, 1.04, "the two ROC curves are almost the same", color="#555555")
    left.set(xlabel="false positive rate", ylabel="true positive rate (recall)", ylim=(-0.05, 1.12))
    right.set(xlabel="recall", ylabel="precision", ylim=left.get_ylim())
    left.legend(loc="lower right")
    figure.suptitle("Precision is much lower when positives are rare")
    show(figure, description)


def costs(thresholds: Array, lines: Mapping[str, Sequence[float]], chosen: float) -> None:
    """Draw the mean cost at each threshold, with a vertical line at the `chosen` one."""
    figure, ax = plt.subplots()
    description = (
        f"A line chart of the mean cost against the threshold, with a mark at {chosen:.2f}."
    )
    for index, (name, line) in enumerate(lines.items()):
        ax.plot(thresholds, line, DASHES[index], color=COLOURS[index], label=name)
        lowest = int(np.argmin(line))
        description += (
            f" The {name} curve starts at {line[0]:.2f} and ends at {line[-1]:.2f}. Its minimum is "
            f"{line[lowest]:.2f}, at a threshold of {thresholds[lowest]:.2f}."
        )
    ax.axvline(chosen, color="black", ls=":", lw=1.5, label=f"your threshold, {chosen:.2f}")
    ax.set(xlabel="threshold on the probability", ylabel="mean cost per snippet")
    ax.set_title("Your threshold gives almost the lowest cost only after calibration")
    ax.legend(loc="upper center")
    show(figure, description)


def resamples(differences: Mapping[str, Array], *, title: str, xlabel: str) -> None:
    """Draw histograms of bootstrap differences, all with the same bins."""
    figure, ax = plt.subplots(figsize=(7.2, 3.4))
    edges = _bin_edges(np.concatenate(list(differences.values())))
    description = f"Histograms of the resamples by {xlabel}, with a vertical line at 0."
    for index, (name, values) in enumerate(differences.items()):
        kind: Any = "stepfilled" if index == 0 else "step"
        ax.hist(values, edges, histtype=kind, color=COLOURS[index], lw=2, label=name)
        description += (
            f" The {name} differences run from {np.min(values):.3f} to {np.max(values):.3f}, and "
            f"{np.mean(np.less(values, 0)):.0%} of them are below 0."
        )
    ax.axvline(0, color="black", ls=":", lw=1.5, label="no difference")
    ax.set(title=title, xlabel=xlabel, ylabel="number of resamples")
    ax.legend(loc="upper right")
    show(figure, description)


def intervals(panels: Mapping[str, Mapping[str, Sequence[float]]], title: str) -> None:
    """Draw a panel for each measure, with a row (estimate, low, high) for each name."""
    most_rows = max(len(rows) for rows in panels.values())
    figure = plt.figure(figsize=(9, 1.3 + 0.42 * most_rows), layout="constrained")
    axes = figure.subplots(1, len(panels), sharex=True, squeeze=False)[0]
    description = "Each row has a dot for an estimate, and a bar for its 95% confidence interval."
    for ax, (measure, rows) in zip(axes, panels.items()):
        description += f" The {measure}:"
        for place, (name, (estimate, low, high)) in enumerate(rows.items()):
            ax.plot([low, high], [place, place], "|-", color=BLUE, ms=8)
            ax.plot(estimate, place, "o", color=BLUE)
            on_one_line = name.replace("\n", ", ")
            description += f" {on_one_line}: {estimate:.2f} ({low:.2f} to {high:.2f})."
        ax.set_yticks(range(len(rows)), list(rows))
        ax.axvline(0, color=GREY, lw=1)
        ax.set(xlabel=f"{measure},\nwith 95% confidence interval", ylim=(len(rows) - 0.5, -0.5))
    figure.suptitle(title)
    show(figure, description)


def _bin_edges(values: Array) -> list[float]:
    """Return the edges of about 35 bins for a histogram of differences in accuracy.

    Such differences are multiples of one step. Each bin must cover the same whole number of
    steps, or the histogram would show false peaks.
    """
    gaps = np.diff(np.unique(values.round(9)))
    step = max(gaps.min(initial=1), np.ptp(values) / 2000)
    steps_per_bin = max(1, round(np.ptp(values) / step / 35))
    width = step * steps_per_bin
    edges: list[float] = np.arange(values.min() - step / 2, values.max() + width, width).tolist()
    return edges


def _look(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index], "linestyle": DASHES[index], "marker": MARKERS[index]}


def _draw_reliability(ax: Axes, points: Mapping[str, Points]) -> None:
    ax.plot([0, 1], [0, 1], ":", color=GREY, lw=1.5, label="perfect calibration")
    for index, (name, bins) in enumerate(points.items()):
        means, proportions, _ = np.transpose(bins)
        ax.plot(means, proportions, label=name, **_look(index))
    ax.set(xlabel="mean probability in the bin", ylabel="proportion of positives")
    ax.legend(loc="upper left")
