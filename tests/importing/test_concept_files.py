import pytest

from kt_core import DataError
from kt_core.importing import kind_of, read_concepts, read_prerequisites, read_qmatrix

TAGS = {
    "pairs": ["Skill,Item ID", "Ratio,q1", "Ratio,q2", "", "Scale,q2", ",q3"],
    "lists": ["Question,Concepts", "q1,Ratio", 'q2,"Ratio, Scale"'],
    "printed lists": ["question,skills", "q1,['Ratio']", "q2,\"['Ratio', 'Scale']\""],
    "semicolons twice over": ["Question;Topic", "q1;Ratio", 'q2;"Ratio; Scale"'],
    "several columns": ["Question,Skill 1,Skill 2", "q1,Ratio,", "q2,Ratio,Scale"],
    "0/1 grid": ["Tags for 8B", "item,Ratio,Scale,Notes", "q1,1,0,easy", "q2,1.0,1,hard", "Total,2,1,"],
    "grid with no corner": [",Ratio,Scale", "q1,x,", "q2,X,✓"],
    "grid on its side": ["Concept,q1,q2", "Ratio,1,1", "Scale,0,1"],
}
EDGES = {
    "either order": ["Concept,Prerequisite", "B,A", "C,A", "C,B"],
    "source and target": ["source\ttarget", "A\tB", "A\tC", "B\tC"],
    "lists": ["Skill,Requires", "A,", "B,A", 'C,"A, B"'],
    "matrix": [",A,B,C", "A,0,1,1", "B,0,0,1", "C,0,0,0"],
    "matrix with a diagonal": ["concept,C,B,A", "A,x,x,x", "B,x,x,", "C,x,,"],
}


def pairs(frame):
    return sorted(map(tuple, frame.iloc[:, :2].to_numpy().tolist()))


@pytest.mark.parametrize("form", TAGS)
def test_every_form_of_q_matrix_gives_the_same_tags(file, form):
    assert pairs(read_qmatrix(file(*TAGS[form]))) == [("q1", "Ratio"), ("q2", "Ratio"), ("q2", "Scale")]
    assert kind_of(file(*TAGS[form])) == "qmatrix"


@pytest.mark.parametrize("form", EDGES)
def test_every_form_of_graph_gives_the_same_edges(file, form):
    edges = [edge for edge in pairs(read_prerequisites(file(*EDGES[form]))) if all(edge)]
    assert edges == [("A", "B"), ("A", "C"), ("B", "C")]
    assert kind_of(file(*EDGES[form])) == "prerequisites"


def test_the_weeks_list_and_grid_agree(exports):
    lists, grid = (read_qmatrix(exports / "week" / name) for name in ("q-matrix.csv", "q-matrix-grid.xlsx"))
    assert len(grid) == 22
    assert pairs(lists.assign(concept=lists.concept.str.capitalize())) == pairs(grid)


def test_a_comma_inside_a_concepts_name_does_not_split_it(file):
    tags = read_qmatrix(file("Question,Concepts", 'q1,"Mean, median and mode"', "q2,Mean", 'q3,"Points (x, y)"'))
    assert tags.concept.tolist() == ["Mean, median and mode", "Mean", "Points (x, y)"]
    assert "Mean, median and mode" in tags.attrs["notes"][0]
    assert len(read_qmatrix(file("question,concept", 'q1,"Area, volume"', "q1,Area"))) == 2
    assert len(read_qmatrix(file("Question,Concepts", 'q1,"Area, volume"'), known={"area, volume"})) == 1


def test_a_quiz_column_and_weights_are_kept(file):
    assert read_qmatrix(file("Quiz,Question,Ratio,Scale", "Mon,1,x,", "Tue,1,,x")).quiz.tolist() == ["Mon", "Tue"]
    assert read_prerequisites(file("prerequisite;concept;weight", "A;B;0,5", "B;C;")).weight.tolist() == [0.5, 1]


def test_a_cycle_is_spelt_out_with_its_rows(exports):
    cycle = "Equivalent fractions > Simplifying fractions > Multiplying fractions > Equivalent fractions"
    with pytest.raises(DataError, match=rf"prerequisites-with-cycle.csv, rows .*14.*{cycle}"):
        read_prerequisites(exports / "week" / "prerequisites-with-cycle.csv")


@pytest.mark.parametrize(
    ("reader", "lines", "cause"),
    [
        (read_prerequisites, ["A,B", "B,C"], "which concept is needed for which"),
        (read_prerequisites, ["prerequisite,concept,weight", "A,B,lots"], 'row 2, column "weight"'),
        (read_qmatrix, ["q1,Ratio", "q2,Scale"], 'Name two columns "question" and "concept"'),
        (read_qmatrix, ["question,A,B", "q1,1,0", "q2,0,1", "q3,1,0", "q4,l,1"], 'row 5, column "A"'),
        (read_qmatrix, ["question,concept", ",Ratio"], "row 2.*the question is blank"),
        (read_qmatrix, ["question,concept", "q1,"], "no question has a concept"),
        (read_concepts, ["concept,level", "Ratio,early"], 'row 2, column "level"'),
    ],
)
def test_a_file_that_cannot_be_read_says_why(file, reader, lines, cause):
    with pytest.raises(DataError, match=cause):
        reader(file(*lines))


def test_a_concept_list_has_descriptions_and_levels(file):
    upload = file("Level,Concept,Description", "Year 7,Ratio,Comparing parts", "", "8,Scale,")
    assert read_concepts(upload).to_numpy().tolist() == [["Ratio", "Comparing parts", 7], ["Scale", "", 8]]
    assert kind_of(upload) == kind_of(file("Concept", "Ratio", '"Mean, median and mode"')) == "concepts"
    assert read_concepts(file("Concept", "Ratio", '"Mean, median and mode"')).concept.iloc[1] == "Mean, median and mode"
