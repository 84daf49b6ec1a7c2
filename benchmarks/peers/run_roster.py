"""Run by `benchmarks.live` in pyBKT's own environment: prints the seconds that its Roster takes for one answer."""

import sys
import time

import pandas as pd
from pyBKT.models import Model, Roster

log = pd.read_csv(sys.argv[1], dtype={"skill_name": str})
model = Model(seed=0, num_fits=1, parallel=False)
model.fit(data=log[log.user_id < 5])
roster = Roster(students=["new"], skills=log.skill_name.unique().tolist(), model=model)
answers = list(zip(log.skill_name, log.correct.tolist(), strict=True))[: int(sys.argv[2])]
began = time.process_time()
for skill, correct in answers:
    roster.update_state(skill, "new", correct)
    roster.get_mastery_prob(skill, "new")
print((time.process_time() - began) / len(answers))
