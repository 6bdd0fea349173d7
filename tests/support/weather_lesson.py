"""A lesson on another subject, with a table, a variable, a plot, a class and a .py file."""

from author_tools import labelled, released, solution, write_master
from class_tools import cell

WEATHER = "weather"
DATA = "day,town,rain\n1,Ayr,4\n1,Bath,0\n2,Ayr,10\n2,Bath,3\n3,Ayr,1\n3,Bath,3\n"
UNITS = """def inches(millimetres):
    ### BEGIN SOLUTION
    return millimetres / 25.4
    ### END SOLUTION
"""
MODULE = """import pandas as pd
from autograde.authoring import Case, Exercise

rain = pd.read_csv("rain.csv")

Exercise("summary", "A summary", cases=[Case("summary(table)", table=rain)])
Exercise("wet", "Wet days", cases=[Case("wet_days")], ordered=False)
Exercise("trend", "A trend", cases=[Case("model.predict([[4], [9]])")])
Exercise("chart", "A chart", cases=[Case("chart(table)", table=rain)])
Exercise("gauge", "A gauge", cases=[Case("Gauge(5).add(3).add(4).level")])
Exercise("inches", "Inches", cases=[Case("inches(mm)", mm=254), Case("inches(mm)", mm=1)])
"""
SETUP = f"""import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression
from textcat_utils import check, start_lesson
from units import inches

%load_ext autoreload
%autoreload 2
start_lesson("{WEATHER}")
rain = pd.read_csv("rain.csv")"""
ANSWERS = {
    "summary": solution(
        "def summary(table):", 'return table.groupby("town")["rain"].agg(["mean", "max"])'
    ),
    "wet": solution("", 'wet_days = rain[rain["rain"] > 2].reset_index(drop=True)'),
    "trend": solution("", 'model = LinearRegression().fit(rain[["day"]].to_numpy(), rain["rain"])'),
    "chart": """def chart(table):
    ### BEGIN SOLUTION
    totals = table.groupby("town")["rain"].sum()
    plt.bar(totals.index, totals)
    plt.ylabel("Rain (mm)")
    ### END SOLUTION""",
    "gauge": """class Gauge:
    def __init__(self, capacity):
        self.capacity, self.level = capacity, 0

    def add(self, amount):
        ### BEGIN SOLUTION
        self.level = min(self.level + amount, self.capacity)
        return self
        ### END SOLUTION""",
}


def write_weather(course):
    cells = [labelled("locked", "setup", SETUP)]
    for id in (*ANSWERS, "inches"):
        if id in ANSWERS:
            cells.append(labelled("answer", f"{id}-answer", ANSWERS[id]))
        cells.append(labelled("test", f"{id}-test", f'check("{id}")', 2))
    cells.append(labelled("locked", "later", 'wet_days["rain"] = 0  # after its test'))
    write_master(course, WEATHER, cells)
    course.exercises.mkdir(exist_ok=True)
    (course.exercises / f"{WEATHER}.py").write_text(MODULE)
    for name, text in {"rain.csv": DATA, "units.py": UNITS}.items():
        (course.path("source", ".", WEATHER) / name).write_text(text)


def weather_work(course, units=UNITS, **answers):
    """Return the files of a student who has the master's answers, but for those given."""
    notebook = released(course, WEATHER)
    for id, source in (ANSWERS | answers).items():
        cell(notebook, f"{id}-answer").source = source
    files = {f"{WEATHER}.ipynb": notebook}
    return files | ({"units.py": units.encode()} if units else {})
