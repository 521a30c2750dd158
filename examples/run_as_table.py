"""Analyse a run as a table: which operators made children that went on to breed, and who led?

    python examples/run_as_table.py RUN

The rows are plain dicts, so `pandas.DataFrame(run.table())` works too.
"""

import sys
from collections import defaultdict
from statistics import fmean

import morphogen as mg

run = mg.Run(sys.argv[1])
table = run.table()
parents = {row["parent"] for row in table}

by_operator = defaultdict(list)
for row in table:
    by_operator[row["operator"]].append(row)

print(f"{'operator':<16}{'born':>6}{'bred':>7}{'links':>7}")
for operator, rows in sorted(by_operator.items()):
    bred = fmean(row["id"] in parents for row in rows)
    print(f"{operator:<16}{len(rows):>6}{bred:>7.0%}{fmean(row['links'] for row in rows):>7.1f}")

# `basis` says how a fitness was obtained. Forecasts and the screen's scores only serve to rank.
ranked = [row for row in table if row["fitness"] is not None and row["basis"] != "forecast"]
leaders = [run.robot(row["id"]) for row in sorted(ranked, key=lambda row: -row["fitness"])[:3]]
with mg.open_evaluator() as evaluator:
    for robot in leaders:
        (summary,) = mg.summarise(mg.evaluate(robot, trials=2, workers=evaluator))
        print(f"{robot.name}: {len(robot.body.parts)} links, fitness {summary['fitness']} on new trials")
