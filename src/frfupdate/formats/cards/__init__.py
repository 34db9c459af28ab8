"""The syntax of the input files of finite element programs: keywords, bulk data and includes."""
