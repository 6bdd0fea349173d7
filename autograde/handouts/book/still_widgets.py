"""Replace a widget, which needs a kernel, by what it showed and the settings of its controls."""

from collections.abc import Iterator
from typing import Any

VIEW = "application/vnd.jupyter.widget-view+json"
STATE = "application/vnd.jupyter.widget-state+json"
TEXTS = {"HTMLModel": "text/html", "HTMLMathModel": "text/markdown", "LabelModel": "text/plain"}
SETTINGS = "settings"  # the type of an output that stands for a widget's controls


def with_still_widgets(outputs: list[Any], notebook: Any) -> list[dict[str, Any]]:
    """Return a cell's outputs without widgets. `notebook` has just been run."""
    models = notebook.metadata.get("widgets", {}).get(STATE, {}).get("state", {})
    still: list[dict[str, Any]] = []
    for output in outputs:
        if VIEW not in output.get("data", {}):
            still.append(output)
            continue
        states = list(_states(output["data"][VIEW]["model_id"], models))
        settings = [setting for setting in map(_setting, states) if setting]
        still.append({"output_type": SETTINGS, "settings": settings})
        for state in states:
            still += state.get("outputs", [])
            kind = TEXTS.get(state.get("_model_name", ""))
            if kind:
                data = {kind: state.get("value", "")}
                still.append({"output_type": "display_data", "data": data, "metadata": {}})
    return still


def _states(id: str, models: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield the state of a widget, and of each widget inside it, unless they are hidden."""
    state = _state_of(id, models)
    if _state_of(state.get("layout", ""), models).get("display") == "none":
        return
    yield state
    for child in state.get("children", []):
        yield from _states(child, models)


def _state_of(id: str, models: dict[str, Any]) -> dict[str, Any]:
    return dict(models.get(id.removeprefix("IPY_MODEL_"), {}).get("state", {}))


def _setting(state: dict[str, Any]) -> str:
    """Describe a control, as in "C: 0.1". Any other widget has no description."""
    name, value = state.get("description", "").rstrip(": "), state.get("value")
    if "_options_labels" in state and isinstance(state.get("index"), int):
        value = state["_options_labels"][state["index"]]
    is_control = "bar_style" not in state and state.get("_model_name") not in TEXTS
    if not (name and is_control) or value is None or isinstance(value, dict):  # a date is a dict
        return ""
    if isinstance(value, bool):
        return f"{name}: {'on' if value else 'off'}"
    return f"{name}: {value:g}" if isinstance(value, float) else f"{name}: {value}"
