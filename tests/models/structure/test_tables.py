import re

import numpy as np
import pytest
from models.structure.structure_support import solve

MODEL = """
  materials: {steel: {E: 2.0e+11, density: 7800}}
  sections: {rod: {area: 1.0e-4, Iz: 1.0e-9}}
  supports: [{nodes: 1, hold: all}]
"""
INLINE = """
  nodes: {1: [0, 0], 2: [1.5, 0], 3: [1.25, rise]}
  groups:
    bars: {element: bar, members: [1, 3, 2], stiffness_factor: [k, 0.5]}
    beam: {element: euler_bernoulli, members: [1, 2], mass_factor: 2.5}
"""
FILES = """
  nodes: nodes.csv
  members: members.csv
  groups: {bars: {element: bar}, beam: {element: euler_bernoulli}}
"""
NODES = "node,x,y\n1,0,0\n2,1.5,0\n3,1.25,rise\n"
MEMBERS = "start,end,group,stiffness_factor,mass_factor\n1,3,bars,k,\n1,2,beam,,2.5\n3,2,bars,0.5,1\n"


def from_files(folder, nodes=NODES, members=MEMBERS, more=""):
    (folder / "nodes.csv").write_bytes(nodes.encode())
    (folder / "members.csv").write_bytes(members.encode())
    return solve(MODEL + FILES + more, folder, rise=0.7, k=0.9).natural_hz


def as_a_spreadsheet_saves(text):
    header, rows = text.replace(",", ";").replace(".", ",").replace("bars", "Bars").split("\n", 1)
    return f"\ufeffTest rig\r\n\r\n{header.title().replace('_', ' ').replace(';X', ';X (m)')}\r\n{rows}"


@pytest.mark.parametrize("saved", [str, as_a_spreadsheet_saves])
def test_tables_give_the_same_model_as_the_study_itself(tmp_path, saved):
    expected = solve(MODEL + INLINE, rise=0.7, k=0.9).natural_hz
    assert np.array_equal(from_files(tmp_path, saved(NODES), saved(MEMBERS)), expected)


def test_a_constant_third_coordinate_suits_a_plane(tmp_path):
    nodes = "node,z,x,y\n1,2,0,0\n2,2,1.5,0\n3,2,1.25,rise\n"
    assert np.array_equal(from_files(tmp_path, nodes, more="  plane: XY"), from_files(tmp_path))
    with pytest.raises(ValueError, match="line 4: node 3 lies off the plane XY"):
        from_files(tmp_path, nodes.replace("3,2,", "3,1,"), more="  plane: XY")


@pytest.mark.parametrize(
    ("sound", "faulty", "message"),
    [
        ("2,1.5,0", "1,1.5,0", "nodes.csv, line 3: node 1 is defined twice, first on line 2"),
        ("2,1.5,0", "2,,0", "nodes.csv, line 3: the cell in column 'x' is empty"),
        ("node,x,y", "node,x (mm),y", "nodes.csv: has the unknown column 'x (mm)'"),
        ("rise", "rize", "line 4: 'rize' is neither a number nor a parameter; did you mean 'rise'?"),
        ("beam", "bean", "members.csv, line 3: 'bean' is not a group; did you mean 'beam'?"),
        ("mass_factor", "mass_facter", "unknown column 'mass_facter'; did you mean 'mass_factor'?"),
        ("0.5,1", "0,1", "members.csv, line 4: the stiffness_factor must be positive"),
        ("1,2,beam", "1,8,beam", "member 1-8 of group 'beam' uses node 8"),
    ],
)
def test_a_fault_in_a_table_is_refused_by_name(tmp_path, sound, faulty, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        from_files(tmp_path, NODES.replace(sound, faulty), MEMBERS.replace(sound, faulty))
