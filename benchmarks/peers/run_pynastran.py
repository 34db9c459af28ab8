"""pyNastran's time to read an OP2 file's modes, or to read a deck and write it with another modulus."""

import json
import resource
import sys
import time

from pyNastran.bdf.bdf import read_bdf
from pyNastran.op2.op2 import read_op2

task, path = sys.argv[1:]
began = time.process_time()
if task == "modes":
    (vectors,) = read_op2(path, debug=None, include_results=["eigenvectors"]).eigenvectors.values()
    check = float(vectors.data[-1, -1, 2])
else:
    # Without the cross-references, which makes it quicker.
    model = read_bdf(path, xref=False, validate=False, debug=None)
    model.materials[1].e *= 1.1
    model.write_bdf(path + ".peer")
    check = len(model.elements)
seconds = time.process_time() - began
print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, check]))
